package dev.heddle.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApplicationView.State;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A second console, on standby beside the active one. */
class StandbyTest extends ServedCluster {
    private final FakeCluster waiting = new FakeCluster();
    private Console standby;
    private ApiClient client;

    @BeforeEach
    void serveStandby() throws IOException {
        waiting.isStandby = true;
        URI active = URI.create(onConsole("/"));
        standby = Console.start(ANY_PORT, Optional.empty(), new FakeGate(waiting, token), proxy, List.of(active));
        client = new ApiClient(List.of(
                new ApiClient.Manager(URI.create(onStandby("/")), dataDir.resolve("elsewhere")),
                new ApiClient.Manager(active, dataDir)));
    }

    @AfterEach
    void stopStandby() {
        standby.close();
    }

    private String onStandby(String path) {
        return "http://127.0.0.1:" + standby.address().getPort() + path;
    }

    @Test
    void aChangeGoesToTheActiveManagerAndNeedsOnlyItsToken() {
        assertThat(client.kill(cluster.add("job", State.RUNNING, null).id()).state())
                .isEqualTo(State.KILLED);
    }

    @Test
    void theClientWaitsOutAnElection() {
        String id = waiting.add("job", State.RUNNING, null).id();
        assertThat(client.cluster().runningApplications()).isZero();
        console.close();
        CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(() -> waiting.isStandby = false);
        assertThat(client.application(id).application().name()).isEqualTo("job");
    }

    @Test
    void everyManagerThatIsDownIsNamed() {
        console.close();
        standby.close();
        assertThatThrownBy(client::cluster).hasMessageContainingAll(onConsole("/"), onStandby("/"), "does not answer");
    }

    @Test
    void browsersAreSentToTheActiveManagerWhileThereIsOne() throws Exception {
        HttpResponse<String> page = get(onStandby("/applications/a?after=b"));
        assertThat(page.statusCode()).isEqualTo(307);
        assertThat(page.headers().firstValue("Location")).hasValue(onConsole("/applications/a?after=b"));
        assertThat(get(onStandby("/ws/v1/cluster/info")).body()).contains("\"haState\":\"STANDBY\"");

        cluster.isStandby = true;
        assertThat(get(onStandby("/applications/a")).statusCode()).isEqualTo(503);
    }
}
