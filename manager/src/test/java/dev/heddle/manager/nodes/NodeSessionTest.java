package dev.heddle.manager.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class NodeSessionTest {
    @Test
    void aLaunchWaitsUntilTheAgentHasItsFreshTokens() {
        NodeSession session = new NodeSession(new Command.RegisterNode(
                new NodeAddress(new NodeKey("worker", 1), 2, "/rack"),
                Resources.of(1024, 1000),
                "",
                null,
                Map.of(),
                List.of(),
                List.of(),
                List.of()));
        CompletableFuture<Void> launch = session.hasTokens(7);

        assertThat(session.takeTokenVersion(6))
                .as("the agent is called back at once")
                .isTrue();
        assertThat(launch).isNotDone();
        assertThat(session.takeTokenVersion(8)).isFalse();
        assertThat(launch).isCompleted();
        assertThat(session.hasTokens(8)).isCompleted();
    }
}
