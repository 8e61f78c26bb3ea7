package dev.heddle.cli.reach;

import dev.heddle.api.ApiClient;
import dev.heddle.cli.shell.Failure;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.web.WebAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds a cluster's manager from its configuration, or the active one of a pair, or the router that the files lead to. */
public final class ManagerAddress {
    private ManagerAddress() {}

    public static ApiClient connect(Settings settings) {
        List<WebAddress> addresses = WebAddress.leadsToRouter(settings)
                ? List.of(WebAddress.ofRouter(settings))
                : WebAddress.ofManagers(settings);
        return new ApiClient(addresses.stream()
                .map(address ->
                        new ApiClient.Manager(address.console(), credentials(settings, address), Tls.client(settings)))
                .toList());
    }

    /** A token that the user has named is the only one tried, so that a script never acts with more rights than it was given. */
    private static List<ApiClient.Credential> credentials(Settings settings, WebAddress address) {
        String token = Objects.toString(System.getenv("HEDDLE_TOKEN"), "").strip();
        if (!token.isEmpty()) {
            if (!token.matches("\\w+")) {
                throw new Failure(
                        "HEDDLE_TOKEN does not hold a token. Set it to what heddle token create printed, or unset it.");
            }
            return List.of(() -> Optional.of("Bearer " + token));
        }
        ApiClient.Credential operator = ApiClient.Credential.operatorOf(() -> settings.dataDir(address.dataFolder()));
        if (!WebAddress.takesTickets(settings)) {
            return List.of(operator);
        }
        Login.configure(settings);
        return List.of(address.ticket(), operator);
    }
}
