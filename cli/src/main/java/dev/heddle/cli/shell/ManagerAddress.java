package dev.heddle.cli.shell;

import dev.heddle.api.ApiClient;
import dev.heddle.api.Operations;
import dev.heddle.api.OperatorToken;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Finds a cluster's manager from its configuration. */
public final class ManagerAddress {
    private ManagerAddress() {}

    public static URI console(Settings settings) {
        Setting<InetSocketAddress> address = settings.address(
                YarnConfiguration.RM_WEBAPP_ADDRESS, "0.0.0.0", YarnConfiguration.DEFAULT_RM_WEBAPP_PORT);
        String host = address.value().getHostString();
        try {
            return new URI(
                    "http",
                    null,
                    host.equals("0.0.0.0") ? "localhost" : host,
                    address.value().getPort(),
                    "/",
                    null,
                    null);
        } catch (URISyntaxException e) {
            throw address.invalid("this is not a host's name. Write host:port.");
        }
    }

    public static Operations connect(Settings settings) {
        return new ApiClient(console(settings), () -> OperatorToken.read(settings.dataDir("manager")));
    }
}
