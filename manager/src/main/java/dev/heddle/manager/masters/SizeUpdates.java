package dev.heddle.manager.masters;

import dev.heddle.cluster.Effect;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.published.Published;
import dev.heddle.yarn.token.AgentTokens;
import dev.heddle.yarn.wire.Sizes;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;

/**
 * Signs the token of a container's new size, and sends it to the agent where the master is not expected to.
 *
 * @param automatic whether increases are sent too; otherwise, as in YARN, the master carries those
 */
public record SizeUpdates(Published published, NodeSessions nodes, AgentTokens tokens, Sizes sizes, boolean automatic) {
    public void tellAgent(Effect.Resized resized) {
        if (automatic || !resized.larger()) {
            nodes.of(resized.container().node().id()).ifPresent(node -> node.update(signed(resized.container())));
        }
    }

    ContainerProto signed(ContainerInfo container) {
        ApplicationKey application = container.id().application();
        return tokens.grant(
                container,
                published.require(application).user(),
                published.launch(application),
                sizes,
                System.currentTimeMillis());
    }
}
