package dev.heddle.fleet.group;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.heddle.api.ApiException;
import dev.heddle.api.Demand;
import dev.heddle.api.Operations;
import dev.heddle.fleet.controller.Reconciler;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The controller on a group in virtual time. */
class ScalingTest {
    private static final String BY_TOTAL = """
            fleet.scale: {min: 1, max: 5, total: cat load, target: 10, linger: 10s, interval: 1s, give-up-after: 30s}
            """;

    @TempDir
    Path folder;

    private final List<String> said = new ArrayList<>();
    private World world;
    private Operations manager;

    private void open(String values) throws IOException {
        world = new World(folder, values);
        world.deploy(world.publish("1"));
    }

    private Reconciler controller(Repository leases) {
        Group group = new Group(
                World.TARGET,
                world.group().values(),
                world.repository,
                world.key,
                world,
                () -> manager,
                () -> world.now);
        return new Reconciler(
                group,
                leases,
                folder,
                () -> manager,
                new Reconciler.Clocks(() -> world.now, () -> world.now.toEpochMilli()),
                said::add);
    }

    private void run(Reconciler controller, Object load, int seconds) throws IOException {
        Files.writeString(folder.resolve("load"), load.toString());
        for (int i = 0; i < seconds; i++) {
            controller.round();
            world.tick();
        }
    }

    private List<String> history() {
        return world.group().orders().history().stream().map(Orders.Event::text).toList();
    }

    @Test
    void growsAtOnceAndRecallsADrainingHostBeforeItBuys() throws IOException {
        open(BY_TOTAL);
        Reconciler controller = controller(world.repository);
        run(controller, 25, 1);
        assertThat(world.machines).containsOnlyKeys("m1", "m2", "m3");
        run(controller, 25, 4);
        Files.writeString(world.data("m1").resolve("busy"), "1");
        run(controller, 15, 15);
        assertThat(world.machines).containsOnlyKeys("m1", "m2", "m3");
        run(controller, 40, 1);
        assertThat(world.machines).containsOnlyKeys("m1", "m2", "m3", "m4");
        assertThat(history())
                .filteredOn(text -> text.startsWith("Decided"))
                .containsExactly(
                        "Decided: add 3, to 3. The metric adds up to 25.00, and the target is 10.00 a machine. Serving: 0.",
                        "Decided: drain m1. The metric adds up to 15.00, and the target is 10.00 a machine. Serving: 3.",
                        "Decided: cancel the drain of m1; add 1, to 4. The metric adds up to 40.00, and the target is 10.00 a machine. Serving: 2.");
    }

    @Test
    void withAMetricThatFailsItRemovesNothing() throws IOException {
        open(BY_TOTAL);
        Reconciler controller = controller(world.repository);
        run(controller, 30, 5);
        run(controller, "NaN", 20);
        assertThat(world.machines).hasSize(3);
        assertThat(said).last().asString().contains("'NaN'", "Nothing is removed");
        run(controller, 0, 18);
        assertThat(world.machines).hasSize(1);
    }

    @Test
    void withAManagerThatIsAwayOrRecoveringItRemovesNothing() throws IOException {
        open("fleet.scale: {min: 0, max: 5, linger: 1s}\nfleet.drain.by: manager\n");
        world.growTo(2);
        world.run(4);
        manager = (Operations) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Operations.class}, (self, method, arguments) -> {
                    if (world.now.getEpochSecond() % 2 == 0) {
                        throw new ApiException(ApiException.Code.UNAVAILABLE, "No answer.");
                    }
                    return new Demand(false, List.of(), 0, List.of(), List.of());
                });
        run(controller(world.repository), 0, 10);
        assertThat(world.group().hosts()).hasSize(2).allMatch(Host::isReady);
        assertThat(said).isNotEmpty().allMatch(text -> text.endsWith("Nothing is removed meanwhile."));
    }

    @Test
    void aDryRunSaysWhatItWouldDoAndChangesNothing() throws IOException {
        open(BY_TOTAL);
        Orders before = world.group().orders();
        run(controller(null), 1000, 3);
        assertThat(said)
                .filteredOn(text -> text.startsWith("Would"))
                .singleElement()
                .asString()
                .contains("add 5, to 5", "The maximum is 5.");
        assertThat(world.machines).isEmpty();
        assertThat(world.group().orders()).isEqualTo(before);
    }

    @Test
    void aSecondControllerActsOnlyWhenTheFirstHasStopped() throws IOException {
        open(BY_TOTAL);
        Reconciler first = controller(world.repository);
        Reconciler second = controller(world.repository);
        run(first, 10, 1);
        run(second, 20, 12);
        assertThat(world.machines).hasSize(1);
        run(second, 20, 1);
        run(first, 30, 5);
        assertThat(world.machines).hasSize(2);
        second.resign();
        run(first, 30, 1);
        assertThat(world.machines).hasSize(3);
    }

    @Test
    void aControllerKeepsItsLeaseThroughASlowCallButNotThroughAHang() throws IOException {
        open(BY_TOTAL);
        Reconciler first = controller(world.repository);
        Reconciler second = controller(world.repository);
        List<Integer> machines = new ArrayList<>();
        world.granted = asked -> {
            world.granted = again -> again;
            for (int minute = 1; minute <= 16; minute++) {
                world.now = world.now.plusSeconds(60);
                first.showLife();
                second.round();
                machines.add(world.machines.size());
            }
            return 0;
        };
        run(first, 20, 1);
        assertThat(machines.subList(0, 14)).containsOnly(0);
        assertThat(machines).endsWith(2);
    }

    @Test
    void slowRemovalsTakeTurnsAndDoNotHoldUpGrowth() throws IOException {
        open(BY_TOTAL.replace("10s", "0s"));
        Reconciler controller = controller(world.repository);
        run(controller, 40, 4);
        List<String> removed = new ArrayList<>();
        world.removal = id -> {
            removed.add(id);
            world.now = world.now.plusSeconds(3);
        };
        run(controller, 0, 1);
        run(controller, 0, 1);
        assertThat(removed).containsExactly("m1");

        run(controller, 20, 1);
        assertThat(removed).containsExactly("m1", "m2");
        assertThat(history()).anyMatch(text -> text.startsWith("Decided: add 1, to 2"));
        run(controller, 20, 2);
        assertThat(removed).containsExactly("m1", "m2", "m3", "m1");
    }

    @Test
    void reportsAreReadSideBySideAndManyHostsDrainByOneOrder() throws IOException {
        open("");
        world.scale(12);
        Phaser together = new Phaser(12);
        world.repository.beforeRead = key -> {
            if (key.startsWith("reports/")) {
                int phase = together.arrive();
                assertThatCode(() -> together.awaitAdvanceInterruptibly(phase, 1, TimeUnit.MINUTES))
                        .doesNotThrowAnyException();
            }
        };
        long serial = world.group().orders().serial();
        List<String> ids = world.group().hosts().stream().map(Host::id).toList();

        world.group().retire(ids, "too many", null);
        assertThat(world.group().recall(ids)).isTrue();

        assertThat(world.group().orders().serial()).isEqualTo(serial + 2);
        assertThat(history()).endsWith("Draining 12 machines: too many", "Cancelled the drain of 12 machines");
    }

    @Test
    void anAgentThatItsManagerDoesNotListIsReportedAndKept() throws IOException {
        open("fleet.scale: {min: 1, max: 1, give-up-after: 30s}\nfleet.drain.by: manager\n");
        manager = (Operations) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Operations.class},
                (self, method, arguments) -> new Demand(true, List.of(), 0, List.of(), List.of()));
        run(controller(world.repository), 0, 70);
        assertThat(said).last().asString().contains("no node in this partition at the address of m1");
        assertThat(world.group().hosts()).singleElement().matches(Host::isReady);
    }

    @Test
    void machinesThatNeverComeUpAreReplacedWithinTheMaximum() throws IOException {
        open(BY_TOTAL);
        Reconciler controller = controller(world.repository);
        world.bootTime = () -> ofDays(1);
        run(controller, 50, 20);
        assertThat(world.machines).containsOnlyKeys("m1", "m2", "m3", "m4", "m5");
        world.bootTime = () -> Duration.ZERO;
        run(controller, 50, 18);
        assertThat(world.group().hosts()).hasSize(5).allMatch(Host::isReady);
    }

    @Test
    void aRefusalOfTheCloudIsRecordedOnceAndOutlasted() throws IOException {
        open(BY_TOTAL);
        Reconciler controller = controller(world.repository);
        world.granted = asked -> 0;
        run(controller, 20, 5);
        world.granted = asked -> asked;
        run(controller, 20, 1);
        assertThat(world.machines).hasSize(2);
        assertThat(said).containsOnlyOnce("No capacity");
        assertThat(history()).filteredOn(text -> text.startsWith("Decided")).hasSize(1);
    }

    /** It is killed just before, or just after, each of its writes in turn. Without the lease's, those are all of its steps. */
    @Test
    void aControllerThatIsKilledAtAnyStepIsFollowedByOneThatFinishes() throws IOException {
        Path top = folder;
        int[] left = {0};
        for (int step = 0; left[0] <= 0; step++) {
            folder = Files.createDirectory(top.resolve("step" + step));
            open(BY_TOTAL.replace("10s", "0s"));
            left[0] = step + 1;
            world.repository.aroundChange = () -> {
                if (--left[0] == 0) {
                    throw new CancellationException();
                }
            };
            Reconciler controller = controller(new MemoryRepository());
            for (int second = 0; second < 12; second++) {
                try {
                    run(controller, second < 6 ? 20 : 0, 1);
                } catch (CancellationException killed) {
                    controller = controller(new MemoryRepository());
                }
            }
            assertThat(world.machines).as("killed at step " + step).containsOnlyKeys("m2");
            assertThat(world.events("m1")).contains("drain");
            assertThat(world.group().orders().departures()).isEmpty();
        }
    }
}
