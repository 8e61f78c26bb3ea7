package dev.heddle.fleet.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.FleetView;
import dev.heddle.fleet.Tree;
import dev.heddle.fleet.host.Keeper;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.provider.Machine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DepartureTest {
    @TempDir
    Path folder;

    World world;

    @BeforeEach
    void runABusyHost() throws IOException {
        world = new World(folder, "fleet.drain.timeout: 60s");
        world.deploy(world.publish("1"));
        world.scale(1);
        Tree.write(world.data("m1"), "busy", "1");
    }

    @Test
    void theCloudIsKeptWaitingUntilTheWorkIsDone() throws IOException {
        world.machines.put("m1", new Machine("m1", "m1", Machine.State.LEAVING));
        world.run(25);
        assertThat(world.machines).containsKey("m1");
        assertThat(world.keptAlive).hasSize(3);
        assertThat(world.group().recall(List.of("m1"))).isFalse();

        Tree.write(world.data("m1"), "busy", "0");
        world.run(3);

        assertThat(world.machines).isEmpty();
        assertThat(world.events("m1")).containsExactly("ApplicationStart 1", "drain");
        assertThat(world.group().orders().departures()).isEmpty();
        assertThat(world.repository.read(Report.key(World.TARGET, "m1"))).isEmpty();
    }

    @Test
    void aSpotNoticeBringsADrainsDeadlineForward() throws IOException {
        world.group().retire(List.of("m1"), "too many", null);
        world.run(70);
        world.machines.put("m1", new Machine("m1", "m1", Machine.State.LEAVING, null, world.now.plusSeconds(25)));
        world.run(10);
        assertThat(world.machines).containsKey("m1");

        world.run(1);

        assertThat(world.machines).isEmpty();
    }

    @Test
    void aProbeThatMakesNoSenseMeansBusy() throws IOException {
        Tree.write(world.data("m1"), "busy", "");
        world.group().retire(List.of("m1"), "too many", Duration.ofSeconds(5));
        world.run(5);
        assertThat(world.machines).containsKey("m1");

        world.run(1);

        assertThat(world.machines).isEmpty();
    }

    @Test
    void aDrainDoesNotBlockGrowth() throws IOException {
        world.group().retire(List.of("m1"), "too many", null);
        world.group().growTo(1);
        world.run(2);

        assertThat(world.group().hosts())
                .extracting(Host::state)
                .containsExactly(FleetView.State.LEAVING, FleetView.State.READY);
    }

    @Test
    void scalingUpRecallsAHostBeforeItBuysOne() throws IOException {
        Tree.write(world.data("m1"), "busy", "0");
        world.deploy(world.publish(
                "2",
                "values.yaml",
                "fleet.drain: {start: ':', busy: echo 1, cancel: echo cancel >>$HEDDLE_HOST_DATA/events}"));
        world.group().retire(List.of("m1"), "too many", null);
        world.run(2);

        world.scale(1);

        assertThat(world.machines).containsOnlyKeys("m1");
        assertThat(world.events("m1")).endsWith("ApplicationStart 2", "cancel");
    }

    @Test
    void aMachineThatShutsDownDrainsFirstAndStartsAgainWhenItBoots() throws IOException {
        Keeper keeper = world.restartHost("m1");
        assertThat(keeper.shutDown()).isFalse();
        Tree.write(world.data("m1"), "busy", "0");
        assertThat(keeper.shutDown()).isTrue();
        assertThat(world.events("m1")).containsExactly("ApplicationStart 1", "drain", "ApplicationStop 1");

        world.repository.delete(Orders.key(World.TARGET));
        world.restartHost("m1").step();

        assertThat(world.events("m1")).endsWith("ApplicationStart 1");
    }

    @Test
    void machinesThatAreStillBootingGoFirstAndAreNotTakenForLost() throws IOException {
        world.bootTime = () -> Duration.ofHours(1);
        world.group().growTo(10);

        world.scale(1);

        assertThat(world.machines).containsOnlyKeys("m1");
    }

    @Test
    void scalingStopsAtAVersionThatCannotStart() throws IOException {
        world.machines.clear();
        world.deploy(world.publish("2", "validate", "echo no port; false"));

        assertThatThrownBy(() -> world.scale(2)).hasMessageContainingAll("is not ready", "no port");
    }
}
