package dev.heddle.cli.attach;

import dev.heddle.api.ShellTicket;
import dev.heddle.cli.reach.ManagerCall;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.shell.ShellProtocol;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RpcNoSuchProtocolException;

/** Asks the manager for a shell, as the user that Hadoop takes this process for. */
public final class TicketRequest {
    private TicketRequest() {}

    public static ShellTicket send(Settings site, ContainerKey container) throws IOException {
        ManagerCall.logIn(site);
        try {
            String[] reply = ManagerCall.send(
                            site.hadoop(),
                            ShellProtocol.class,
                            (manager, id) -> manager.open(null, id),
                            container.toString())
                    .split(" ", 2);
            return new ShellTicket(reply[0], reply[1]);
        } catch (RemoteException refusal) {
            throw new Failure(explain(refusal));
        } catch (ConnectException silence) {
            throw new Failure(Failure.messageOf(silence));
        }
    }

    private static String explain(RemoteException refusal) {
        return List.of(RpcNoSuchProtocolException.class.getName(), RPC.VersionMismatch.class.getName())
                        .contains(refusal.getClassName())
                ? "This manager offers no shells to this command: it is a stock ResourceManager, or another version of Heddle."
                : Failure.messageOf(refusal);
    }
}
