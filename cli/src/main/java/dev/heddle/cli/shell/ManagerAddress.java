package dev.heddle.cli.shell;

import dev.heddle.api.ApiClient;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.Spnego;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.security.WebSignIn;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Finds a cluster's manager from its configuration, or the active one of a pair. */
public final class ManagerAddress {
    private static final String ANY_HOST = "0.0.0.0";

    private ManagerAddress() {}

    public static ApiClient connect(Settings settings) {
        if (!settings.flag(YarnConfiguration.RM_HA_ENABLED, false).value()) {
            return new ApiClient(List.of(manager(settings, "", "manager")));
        }
        Setting<List<String>> ids = settings.list(YarnConfiguration.RM_HA_IDS);
        if (ids.value().isEmpty()) {
            throw ids.invalid("no manager is named, though %s is true. List their ids."
                    .formatted(YarnConfiguration.RM_HA_ENABLED));
        }
        return new ApiClient(ids.value().stream()
                .map(id -> manager(settings, "." + id, "manager-" + id))
                .toList());
    }

    private static ApiClient.Manager manager(Settings settings, String keySuffix, String dataFolder) {
        boolean encrypted = Tls.isOn(settings);
        Setting<InetSocketAddress> address = settings.address(
                (encrypted ? YarnConfiguration.RM_WEBAPP_HTTPS_ADDRESS : YarnConfiguration.RM_WEBAPP_ADDRESS)
                        + keySuffix,
                settings.text(YarnConfiguration.RM_HOSTNAME + keySuffix, ANY_HOST)
                        .value(),
                encrypted ? YarnConfiguration.DEFAULT_RM_WEBAPP_HTTPS_PORT : YarnConfiguration.DEFAULT_RM_WEBAPP_PORT);
        String host = address.value().getHostString().equals(ANY_HOST)
                ? "localhost"
                : address.value().getHostString();
        try {
            URI console =
                    new URI(Tls.scheme(settings), null, host, address.value().getPort(), "/", null, null);
            return new ApiClient.Manager(
                    console, credentials(settings, address.value().getHostString(), dataFolder), Tls.client(settings));
        } catch (URISyntaxException e) {
            throw address.invalid("this is not a host's name. Write host:port.");
        }
    }

    /** A token that the user has named is the only one tried, so that a script never acts with more rights than it was given. */
    private static List<ApiClient.Credential> credentials(Settings settings, String host, String dataFolder) {
        String token = Objects.toString(System.getenv("HEDDLE_TOKEN"), "").strip();
        if (!token.isEmpty()) {
            if (!token.matches("\\w+")) {
                throw new Failure(
                        "HEDDLE_TOKEN does not hold a token. Set it to what heddle token create printed, or unset it.");
            }
            return List.of(() -> Optional.of("Bearer " + token));
        }
        ApiClient.Credential operator = ApiClient.Credential.operatorOf(() -> settings.dataDir(dataFolder));
        if (!settings.text(WebSignIn.TYPE, "simple").value().equalsIgnoreCase("kerberos")) {
            return List.of(operator);
        }
        Login.configure(settings);
        return List.of(
                () -> UserGroupInformation.getCurrentUser().hasKerberosCredentials()
                        ? Optional.of(Spnego.authorization(host))
                        : Optional.empty(),
                operator);
    }
}
