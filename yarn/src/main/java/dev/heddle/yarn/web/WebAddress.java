package dev.heddle.yarn.web;

import dev.heddle.api.ApiClient;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Managers;
import dev.heddle.yarn.security.Spnego;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.security.WebSignIn;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Where a daemon's web port is, as its callers work that out.
 *
 * @param host as the files have it, for its Kerberos principal
 * @param dataFolder under {@code heddle.data.dir}, where it writes its operator's token
 */
public record WebAddress(URI console, String host, String dataFolder) {
    private static final String ANY_HOST = "0.0.0.0";

    /** A cluster's manager, or both of its pair. */
    public static List<WebAddress> ofManagers(Settings site) {
        List<String> ids = Managers.ids(site);
        return ids.isEmpty()
                ? List.of(ofManager(site, "", "manager"))
                : ids.stream()
                        .map(id -> ofManager(site, "." + id, "manager-" + id))
                        .toList();
    }

    /** Routers that share a data folder differ in their ports. */
    public static WebAddress ofRouter(Settings site) {
        Setting<InetSocketAddress> address = routersPort(site);
        return at(site, address, "router-" + address.value().getPort());
    }

    /** Sites set both keys, and the policy chooses. */
    public static Setting<InetSocketAddress> routersPort(Settings site) {
        Setting<InetSocketAddress> plain = site.address(
                YarnConfiguration.ROUTER_WEBAPP_ADDRESS, ANY_HOST, YarnConfiguration.DEFAULT_ROUTER_WEBAPP_PORT);
        Setting<InetSocketAddress> encrypted = site.address(
                YarnConfiguration.ROUTER_WEBAPP_HTTPS_ADDRESS,
                ANY_HOST,
                YarnConfiguration.DEFAULT_ROUTER_WEBAPP_HTTPS_PORT);
        return Tls.isOn(site) ? encrypted : plain;
    }

    /** Whether clients of this folder go through a router. A member's files may name the router too, beside a manager of their own. */
    public static boolean leadsToRouter(Settings site) {
        if (!routersPort(site).isSet()) {
            return false;
        }
        InetSocketAddress manager = site.address(
                        YarnConfiguration.RM_ADDRESS, ANY_HOST, YarnConfiguration.DEFAULT_RM_PORT)
                .value();
        InetSocketAddress router = site.address(
                        YarnConfiguration.ROUTER_CLIENTRM_ADDRESS,
                        ANY_HOST,
                        YarnConfiguration.DEFAULT_ROUTER_CLIENTRM_PORT)
                .value();
        return !namesManager(site)
                || (manager.getPort() == router.getPort()
                        && (router.getHostString().equals(ANY_HOST)
                                || router.getHostString().equals(manager.getHostString())));
    }

    /** If not, the files may be no more than a list of clusters. */
    public static boolean namesManager(Settings site) {
        return Stream.of(
                        YarnConfiguration.RM_ADDRESS,
                        YarnConfiguration.RM_HOSTNAME,
                        YarnConfiguration.RM_WEBAPP_ADDRESS,
                        YarnConfiguration.RM_WEBAPP_HTTPS_ADDRESS,
                        YarnConfiguration.RM_HA_IDS)
                .anyMatch(site::isSet);
    }

    /** Whether the web ports of these files sign callers in by Kerberos. */
    public static boolean takesTickets(Settings site) {
        return site.text(WebSignIn.TYPE, "simple").value().equalsIgnoreCase("kerberos");
    }

    /** That of whoever this process is, if it has one. */
    public ApiClient.Credential ticket() {
        return () -> UserGroupInformation.getCurrentUser().hasKerberosCredentials()
                ? Optional.of(Spnego.authorization(host))
                : Optional.empty();
    }

    private static WebAddress ofManager(Settings site, String keySuffix, String dataFolder) {
        boolean encrypted = Tls.isOn(site);
        return at(
                site,
                site.address(
                        (encrypted ? YarnConfiguration.RM_WEBAPP_HTTPS_ADDRESS : YarnConfiguration.RM_WEBAPP_ADDRESS)
                                + keySuffix,
                        site.text(YarnConfiguration.RM_HOSTNAME + keySuffix, ANY_HOST)
                                .value(),
                        encrypted
                                ? YarnConfiguration.DEFAULT_RM_WEBAPP_HTTPS_PORT
                                : YarnConfiguration.DEFAULT_RM_WEBAPP_PORT),
                dataFolder);
    }

    private static WebAddress at(Settings site, Setting<InetSocketAddress> address, String dataFolder) {
        String host = address.value().getHostString();
        try {
            return new WebAddress(
                    new URI(
                            Tls.scheme(site),
                            null,
                            host.equals(ANY_HOST) ? "localhost" : host,
                            address.value().getPort(),
                            "/",
                            null,
                            null),
                    host,
                    dataFolder);
        } catch (URISyntaxException e) {
            throw address.invalid("this is not a host's name. Write host:port.");
        }
    }
}
