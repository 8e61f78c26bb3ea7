package dev.heddle.cli.shell;

import dev.heddle.api.ApiClient;
import dev.heddle.api.OperatorToken;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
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
        Setting<InetSocketAddress> address = settings.address(
                YarnConfiguration.RM_WEBAPP_ADDRESS + keySuffix,
                settings.text(YarnConfiguration.RM_HOSTNAME + keySuffix, ANY_HOST)
                        .value(),
                YarnConfiguration.DEFAULT_RM_WEBAPP_PORT);
        String host = address.value().getHostString();
        try {
            URI console = new URI(
                    "http",
                    null,
                    host.equals(ANY_HOST) ? "localhost" : host,
                    address.value().getPort(),
                    "/",
                    null,
                    null);
            return new ApiClient.Manager(console, () -> OperatorToken.read(settings.dataDir(dataFolder)));
        } catch (URISyntaxException e) {
            throw address.invalid("this is not a host's name. Write host:port.");
        }
    }
}
