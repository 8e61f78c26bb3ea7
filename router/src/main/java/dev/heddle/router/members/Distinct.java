package dev.heddle.router.members;

import dev.heddle.router.config.RouterConfig;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.rpc.Port;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Refuses a member that is the router itself, whose calls would go round for ever, or another member, whose work would count twice. */
final class Distinct {
    private Distinct() {}

    /** May wait for DNS. */
    static void require(Settings site, RouterConfig router, Member member, Collection<Member> others) {
        Setting<String> folder = site.text(NamedClusters.key(member.name(), "conf"), "");
        for (InetSocketAddress port : member.managers().clientPorts()) {
            if (listensAt(router.clients(), port) || listensAt(router.masters(), port)) {
                throw folder.invalid(
                        "the manager there, %s, is this router itself. Name a folder whose %s is the cluster's own manager."
                                .formatted(NetUtils.getHostPortString(port), YarnConfiguration.RM_ADDRESS));
            }
            for (Member other : others) {
                if (other.managers().clientPorts().stream()
                        .map(Distinct::resolved)
                        .anyMatch(resolved(port)::equals)) {
                    throw folder.invalid("the manager there, %s, is also cluster %s's. Name each cluster once."
                            .formatted(NetUtils.getHostPortString(port), other.name()));
                }
            }
        }
        for (InetSocketAddress port : member.managers().masterPorts()) {
            if (listensAt(router.masters(), port)) {
                throw folder.invalid("its port for masters, %s, is this router's own. Give the two their own %s."
                        .formatted(NetUtils.getHostPortString(port), YarnConfiguration.RM_SCHEDULER_ADDRESS));
            }
        }
    }

    private static boolean listensAt(Port.Config own, InetSocketAddress named) {
        InetSocketAddress address = own.address().value();
        InetAddress bound = new InetSocketAddress(own.bindHost().orElse(address.getHostString()), 0).getAddress();
        InetAddress dialled = resolved(named).getAddress();
        return address.getPort() == named.getPort()
                && (resolved(address).equals(resolved(named))
                        || (bound != null
                                && dialled != null
                                && NetUtils.isLocalAddress(dialled)
                                && (bound.isAnyLocalAddress()
                                        || dialled.isAnyLocalAddress()
                                        || bound.equals(dialled))));
    }

    private static InetSocketAddress resolved(InetSocketAddress named) {
        return new InetSocketAddress(named.getHostString(), named.getPort());
    }
}
