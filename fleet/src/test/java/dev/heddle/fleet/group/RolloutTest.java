package dev.heddle.fleet.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.FleetView;
import dev.heddle.fleet.Tree;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.trust.FleetKey;
import dev.heddle.fleet.trust.Ticket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolloutTest {
    @TempDir
    Path folder;

    World world;

    @BeforeEach
    void runVersionOne() throws IOException {
        world = new World(folder, "fleet.rollout.batch: 50%\nmotto: \"$(touch pwned); 'x'\"");
        world.deploy(world.publish("1"));
        world.scale(4);
    }

    @Test
    void oneHostGoesFirstAndEachBatchWaitsForTheLastToDrain() throws IOException {
        Tree.write(world.data("m2"), "busy", "3");
        world.group().deploy(world.publish("2"));
        world.run(1);
        assertThat(world.versions()).containsExactly("2", "1", "1", "1");
        world.run(5);
        assertThat(world.versions()).containsExactly("2", "1", "2", "1");
        assertThat(Status.of(world.group()).health()).isEqualTo(FleetView.Health.DEPLOYING);

        Tree.write(world.data("m2"), "busy", "0");

        assertThat(world.finishRollout().failure()).isNull();
        assertThat(world.versions()).containsOnly("2");
        assertThat(world.events("m2"))
                .containsExactly("ApplicationStart 1", "drain", "ApplicationStop 1", "ApplicationStart 2");
        assertThat(world.installed("m2").toFile().list()).containsExactlyInAnyOrder("version", "only-in-2");
        assertThat(Status.of(world.group()).health()).isEqualTo(FleetView.Health.HEALTHY);
    }

    @Test
    void aFailureOnALateHostTakesEveryHostBack() throws IOException {
        Tree.write(world.data("m3"), "dislikes-2", "");

        Orders ended = world.deploy(world.publish("2"));

        assertThat(ended.failure())
                .isEqualTo("m3: web-2/appspec.yml:9: ValidateService's validate exited with status 1.");
        assertThat(ended.wanted().version()).isEqualTo("1");
        assertThat(world.versions()).containsOnly("1");
        assertThat(world.events("m3")).endsWith("ApplicationStart 2", "ApplicationStop 2", "ApplicationStart 1");
        assertThat(world.events("m4")).containsExactly("ApplicationStart 1");
    }

    @Test
    void aHookThatHangsIsStoppedWithItsChildren() throws IOException {
        Release hanging = world.publish(
                "2",
                "hang",
                "(sleep 60 & echo $! >$HEDDLE_HOST_DATA/child); sleep 60",
                "appspec.yml",
                "version: 0.0\nos: linux\nhooks:\n  AfterInstall:\n    - {location: hang, timeout: 2}");

        assertThat(world.deploy(hanging).failure())
                .contains("appspec.yml:5: AfterInstall's hang did not end within 2 s");
        assertThat(world.versions()).containsOnly("1");
        Path child = Path.of(
                "/proc", Files.readString(world.data("m1").resolve("child")).strip(), "cwd");
        Awaitility.await().until(() -> !Files.exists(child));
    }

    @Test
    void aWrongChecksumStopsNoService() throws IOException {
        Release release = world.publish("2");
        world.repository.write(release.key(), "damaged");

        assertThat(world.deploy(release).failure()).contains(release.key(), "SHA-256");
        assertThat(world.events("m1")).containsExactly("ApplicationStart 1");
    }

    @Test
    void aVersionThatIsNeverHealthyReachesOnlyOneHost() throws IOException {
        assertThat(world.deploy(world.publish("2", "values.yaml", "fleet.health: echo no answer >&2; false"))
                        .failure())
                .contains("m1: fleet.health", "no answer");
        assertThat(world.versions()).containsOnly("1");
        assertThat(world.events("m2")).containsExactly("ApplicationStart 1");
    }

    @Test
    void aVersionThatFallsSickAfterValidationIsRolledBack() throws IOException {
        Tree.write(world.data("m2"), "busy", "1");
        world.group().deploy(world.publish("2", "values.yaml", "fleet.health: '! cat $HEDDLE_HOST_DATA/ailment >&2'"));
        world.run(3);
        Tree.write(world.data("m1"), "ailment", "out of heap");
        world.run(10);
        Tree.write(world.data("m2"), "busy", "0");

        assertThat(world.finishRollout().failure()).contains("m1: fleet.health", "out of heap");
        assertThat(world.versions()).containsOnly("1");
    }

    @Test
    void aVersionThatKillsItsMachineIsTriedOnNoOther() throws IOException {
        world.group().deploy(world.publish("2"));
        world.run(1);
        world.machines.remove("m1");

        assertThat(world.finishRollout().failure()).contains("is gone");
        assertThat(world.versions()).containsOnly("1");
    }

    @Test
    void valuesReachHooksAsText() throws IOException {
        world.deploy(world.publish("2", "validate", "printf %s \"$HEDDLE_VALUE_MOTTO\" >$HEDDLE_HOST_DATA/motto"));

        assertThat(world.data("m1").resolve("motto")).hasContent("$(touch pwned); 'x'");
    }

    @ParameterizedTest
    @CsvSource({"DISALLOW, 1, mine", "RETAIN, 2, mine", "OVERWRITE, 2, ''"})
    void aFileInTheWayIsTreatedAsThePackageSays(String behaviour, String version, String content) throws IOException {
        Tree.write(world.installed("m1"), "only-in-2", "mine");

        world.deploy(world.publish(
                "2",
                "appspec.yml",
                "version: 0.0\nos: linux\nfiles: [{source: app, destination: /opt/web}]\nfile_exists_behavior: "
                        + behaviour));

        assertThat(world.versions()).containsOnly(version);
        assertThat(world.installed("m1").resolve("only-in-2")).hasContent(content);
    }

    @Test
    void permissionsApplyToWhatMatches() throws IOException {
        world.deploy(world.publish("2", "appspec.yml", """
                version: 0.0
                os: linux
                files: [{source: app, destination: /opt/web}]
                permissions: [{object: /opt/web, mode: 600, except: [only-*], type: [file]}]
                """));

        assertThat(Stream.of("version", "only-in-2")
                        .map(world.installed("m1")::resolve)
                        .toList())
                .extracting(file -> PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .containsExactly("rw-------", "rw-r--r--");
    }

    @Test
    void hooksAndFilesGetTheAccountsThatThePackageNames() throws IOException {
        Assumptions.assumeTrue(System.getProperty("user.name").equals("root"), "only root can act as another user");
        Files.setAttribute(folder, "unix:mode", 0755);

        Orders ended = world.deploy(world.publish(
                "2",
                "validate",
                "test $(id -un) = nobody && test -O $HEDDLE_HOST_ROOT/opt/web/version",
                "appspec.yml",
                """
                version: 0.0
                os: linux
                files: [{source: app, destination: /opt/web}]
                permissions: [{object: /, owner: nobody}]
                hooks: {ValidateService: [{location: validate, runas: nobody}]}
                """));

        assertThat(ended.failure()).isNull();
        assertThat(world.versions()).containsOnly("2");
    }

    @Test
    void eachRollbackGoesOneVersionFurtherBack() throws IOException {
        world.deploy(world.publish("2"));
        world.deploy(world.publish("3"));

        for (String version : List.of("2", "1")) {
            world.group().rollBack();
            world.run(1);
            world.group().rollBack();
            world.finishRollout();
            assertThat(world.versions()).containsOnly(version);
        }
        assertThatThrownBy(world.group()::rollBack).hasMessageContaining("no earlier version");
    }

    @Test
    void aTargetHasOneRolloutAndANewHostGetsTheProvenVersion() throws IOException {
        Tree.write(world.data("m2"), "busy", "1");
        world.group().deploy(world.publish("2"));
        world.group().growTo(5);
        world.run(4);
        Release third = world.publish("3");

        assertThat(world.versions()).containsExactly("2", "1", "2", "1", "1");
        assertThatThrownBy(() -> world.group().deploy(third)).hasMessageContaining("The rollout of 2 has not ended");

        world.group().rollBack();
        Tree.write(world.data("m2"), "busy", "0");
        world.finishRollout();
        assertThat(world.versions()).containsOnly("1");
        assertThat(world.events("m2"))
                .as("it was told to drain, so it is restarted")
                .endsWith("drain", "ApplicationStop 1", "ApplicationStart 1");
    }

    /** The operator dies before and after every change that it makes, and every host's process after every step. */
    @ParameterizedTest
    @CsvSource({"false, 2", "true, 1"})
    void everybodyResumesAfterACrashAtAnyStep(boolean isBad, String version) throws IOException {
        Tree.write(world.data("m4"), isBad ? "dislikes-2" : "likes-2", "");
        world.group().deploy(world.publish("2"));
        int crashes = 0;
        for (; world.group().orders().rollout() != null; crashes++) {
            assertThat(crashes).isLessThan(100);
            AtomicInteger fuse = new AtomicInteger(crashes % 2);
            world.repository.aroundChange = () -> {
                if (fuse.getAndDecrement() == 0) {
                    throw new CancellationException();
                }
            };
            assertThatThrownBy(() -> world.run(20)).isInstanceOf(CancellationException.class);
            for (String id : world.machines.keySet()) {
                world.restartHost(id);
            }
        }

        assertThat(crashes).isGreaterThan(6);
        assertThat(world.versions()).containsOnly(version);
        assertThat(world.events("m1")).containsOnlyOnce("ApplicationStart 2");
    }

    @Test
    void aHostThatDiedWhileInstallingStartsAgainFromTheTop() throws IOException {
        Path data = world.data("m1");
        world.group()
                .deploy(world.publish("2", "validate", "cp $HEDDLE_HOST_DATA/../state $HEDDLE_HOST_DATA/at-crash"));
        world.run(1);
        Files.move(data.resolve("at-crash"), data.resolveSibling("state"), StandardCopyOption.REPLACE_EXISTING);
        Files.delete(world.installed("m1").resolve("version"));

        world.restartHost("m1").step();

        assertThat(world.events("m1")).endsWith("ApplicationStart 2", "ApplicationStop 2", "ApplicationStart 2");
        assertThat(world.finishRollout().failure()).isNull();
        assertThat(world.versions()).containsOnly("2");
    }

    @Test
    void hostsObeyNeitherForgedNorOldOrders() throws IOException {
        String key = Orders.key(World.TARGET);
        String old = world.repository.read(key).orElseThrow().content();
        Orders current = world.deploy(world.publish("2"));
        String forged = FleetKey.generate()
                .sign(key, current.settle(world.publish("3"), List.of(), null).next());

        for (Map.Entry<String, String> attempt :
                Map.of(old, "this host has seen", forged, "is not signed").entrySet()) {
            world.repository.write(key, attempt.getKey());
            world.restartHost("m1");
            world.tick();

            assertThat(world.versions()).containsOnly("2");
            assertThat(world.repository
                            .read(Report.key(World.TARGET, "m1"))
                            .orElseThrow()
                            .content())
                    .contains(attempt.getValue());
        }
    }

    @Test
    void aReportWithoutTheTargetsTicketIsNotBelieved() {
        String key = Report.key(World.TARGET, "m1");
        Ticket foreign = world.key.ticket(Target.parse("east/dev/web/one"), Map.of());
        world.repository.write(
                key, foreign.sealReport(key, world.group().hosts().get(0).report()));

        assertThat(world.group().hosts()).extracting(Host::isReady).containsExactly(false, true, true, true);
    }
}
