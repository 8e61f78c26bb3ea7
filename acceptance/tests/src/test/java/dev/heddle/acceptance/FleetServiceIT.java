package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.FleetView;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A service with long requests is never idle unless it is drained, and its stop script is {@code kill -9}. */
@Tag("slow")
class FleetServiceIT {
    private static final String SERVICE = "slow";
    private static final int CALLERS_PER_HOST = 3;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    final ScheduledExecutorService callers = Executors.newScheduledThreadPool(3 * CALLERS_PER_HOST);

    /** What became of the requests that the service accepted. */
    final Set<String> outcomes = ConcurrentHashMap.newKeySet();

    final Set<String> called = new HashSet<>();
    TestFleet fleet;
    int port;

    @AfterEach
    void stop() {
        callers.shutdownNow();
        fleet.close();
    }

    @Test
    void isDeployedScaledAndDrainedWithoutLosingARequest() throws Exception {
        fleet = new TestFleet(folder);
        port = TestCluster.freePort();
        writeSource();
        pack("1", "hello");
        pack("2", "bonjour");
        pack("3", "broken");
        fleet.start("deploy", SERVICE, "--version", "1").succeeds();
        Program growing = fleet.start("controller", SERVICE);
        keepCalling(awaitReady(1).get(0));
        List<FleetView.Host> hosts = awaitReady(3);
        assertThat(growing.terminate().out()).contains("to 3. The metric adds up to 3.00");
        hosts.stream().filter(host -> !called.contains(host.id())).forEach(this::keepCalling);
        eventually().until(() -> outcomes.contains("hello"));

        Program killed = fleet.start("deploy", SERVICE, "--version", "2");
        killed.awaitOutput("Moving");
        killed.kill();
        assertThat(fleet.status(SERVICE).health()).isEqualTo(FleetView.Health.DEPLOYING);
        fleet.start("deploy", SERVICE, "--version", "2").succeeds();

        assertThat(fleet.start("deploy", SERVICE, "--version", "3").refuses(1))
                .contains("appspec.yml:", "ValidateService", "no greeting");
        assertThat(fleet.status(SERVICE).hosts())
                .extracting(FleetView.Host::version, FleetView.Host::state)
                .hasSize(3)
                .containsOnly(tuple("2", FleetView.State.READY));

        Files.createFile(fleet.machine(SERVICE, hosts.get(0).id()).resolve("leaving"));
        setValues("bonjour", "min: 0, linger: 1s, total: echo 0");
        Program controller = fleet.start("controller", SERVICE);
        controller.awaitOutput("Decided: drain");
        eventually().until(() -> fleet.status(SERVICE).hosts().isEmpty());
        controller.terminate();

        callers.shutdown();
        assertThat(callers.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(outcomes).containsExactlyInAnyOrder("hello", "bonjour");
        assertThat(fleet.status(SERVICE).history())
                .extracting(FleetView.Event::text)
                .contains(
                        "Deployed 2",
                        "Rolled back to 2",
                        "Draining %s: the cloud is taking it"
                                .formatted(hosts.get(0).id()));
        assertThat(Program.survivorsIn(fleet.config())).isEmpty();
    }

    private List<FleetView.Host> awaitReady(int count) {
        return eventually()
                .until(() -> fleet.status(SERVICE), status -> status.ready() == count)
                .hosts();
    }

    private void keepCalling(FleetView.Host host) {
        called.add(host.id());
        for (int i = 0; i < CALLERS_PER_HOST; i++) {
            callers.scheduleWithFixedDelay(() -> call(host.address()), i * 600, 50, TimeUnit.MILLISECONDS);
        }
    }

    private void call(String address) {
        boolean isAccepted = false;
        try {
            HttpURLConnection request = (HttpURLConnection) URI.create("http://%s:%d/work".formatted(address, port))
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            isAccepted = request.getResponseCode() == 200;
            if (isAccepted) {
                outcomes.add(new String(request.getInputStream().readAllBytes(), UTF_8));
            }
        } catch (IOException e) {
            if (isAccepted) {
                outcomes.add("lost on %s: %s".formatted(address, e));
            }
        }
    }

    private void pack(String version, String greeting) throws Exception {
        setValues(greeting, "min: 1, linger: 1m, metric: 'http://$HEDDLE_HOST_ADDRESS:%d/state'".formatted(port));
        fleet.pack(folder.resolve(SERVICE), version);
    }

    private void setValues(String greeting, String scale) throws IOException {
        fleet.setValues(SERVICE, """
                greeting: %s
                port: %d
                classes: %s
                fleet.scale: {max: 3, target: 1, interval: 200ms, %s}
                fleet.drain:
                  start: PUT http://$HEDDLE_HOST_ADDRESS:%2$d/state "SHUTTING_DOWN"
                  busy: http://$HEDDLE_HOST_ADDRESS:%2$d/state
                """.formatted(
                        greeting, port, Checkout.ROOT.resolve("acceptance/tests/target/test-classes"), scale));
    }

    private void writeSource() throws IOException {
        fleet.write(SERVICE + "/appspec.yml", """
                version: 0.0
                os: linux
                files:
                  - source: greeting
                    destination: /etc/slow
                hooks:
                  ApplicationStop: [location: stop]
                  ApplicationStart: [location: start]
                  ValidateService: [{location: validate, timeout: 120}]
                """);
        fleet.write(SERVICE + "/greeting.template", "{{greeting}}");
        fleet.write(SERVICE + "/start", """
                #!/bin/sh
                [ "$HEDDLE_VALUE_GREETING" != broken ] || exit 0
                "$JAVA_HOME/bin/java" %s -cp "$HEDDLE_VALUE_CLASSES" %s \\
                  "$HEDDLE_HOST_ADDRESS" "$HEDDLE_VALUE_PORT" "$HEDDLE_HOST_ROOT/etc/slow/greeting" &
                echo $! >"$HEDDLE_HOST_DATA/pid"
                """.formatted(Checkout.QUICK_JVM, SlowService.class.getName()));
        fleet.write(SERVICE + "/stop", """
                #!/bin/sh
                kill -9 "$(cat "$HEDDLE_HOST_DATA/pid")" && rm "$HEDDLE_HOST_DATA/pid"
                """);
        fleet.write(SERVICE + "/validate", """
                #!/bin/bash
                [[ -e $HEDDLE_HOST_DATA/pid ]] || { echo no greeting; exit 1; }
                until (: </dev/tcp/$HEDDLE_HOST_ADDRESS/$HEDDLE_VALUE_PORT); do sleep 0.1; done
                """);
    }
}
