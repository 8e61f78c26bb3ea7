package dev.heddle.fleet.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.fleet.config.Target;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

/** What every provider must do. A provider's test extends it, and gives each test empty groups. */
public abstract class ProviderContract {
    /** The provider of the group under test. */
    protected abstract Provider provider();

    /** The provider of another group in the same cloud. */
    protected abstract Provider neighbour();

    /** Makes the cloud start taking a machine of {@link #provider}, and wait for it. */
    protected abstract void takeAway(String id) throws Exception;

    @Test
    void growsOnceHoweverOftenItIsAsked() {
        assertThat(provider().list()).isEmpty();
        provider().growTo(3);
        provider().growTo(3);
        provider().growTo(1);

        List<Machine> machines = awaitRunning(provider(), 3);
        assertThat(machines)
                .extracting(Machine::id)
                .doesNotHaveDuplicates()
                .isSorted()
                .allMatch(Target::isName);
        assertThat(machines).extracting(Machine::address).doesNotContain("");
    }

    @Test
    void removesTheNamedMachineAndDoesNotReplaceIt() {
        provider().growTo(3);
        List<Machine> machines = awaitRunning(provider(), 3);

        provider().remove(machines.get(1).id());
        provider().remove(machines.get(1).id());

        assertThat(awaitRunning(provider(), 2)).containsExactly(machines.get(0), machines.get(2));
    }

    @Test
    void neverTouchesAnotherGroup() {
        provider().growTo(1);
        neighbour().growTo(1);
        Machine own = awaitRunning(provider(), 1).get(0);
        Machine foreign = awaitRunning(neighbour(), 1).get(0);

        provider().keepAlive(foreign.id());
        provider().remove(foreign.id());

        assertThat(provider().list()).containsExactly(own);
        assertThat(neighbour().list()).containsExactly(foreign);
    }

    @Test
    void aMachineThatTheCloudTakesWaitsUntilItIsRemoved() throws Exception {
        provider().growTo(2);
        String taken = awaitRunning(provider(), 2).get(0).id();

        takeAway(taken);
        eventually()
                .untilAsserted(() -> assertThat(provider().list())
                        .extracting(Machine::id, Machine::state)
                        .contains(tuple(taken, Machine.State.LEAVING)));
        provider().keepAlive(taken);
        provider().growTo(2);
        eventually()
                .untilAsserted(() -> assertThat(provider().list())
                        .extracting(Machine::state)
                        .containsExactlyInAnyOrder(
                                Machine.State.LEAVING, Machine.State.RUNNING, Machine.State.RUNNING));
        provider().remove(taken);

        assertThat(awaitRunning(provider(), 2)).extracting(Machine::id).doesNotContain(taken);
    }

    private static List<Machine> awaitRunning(Provider provider, int count) {
        return eventually()
                .until(
                        provider::list,
                        machines -> machines.size() == count
                                && machines.stream().allMatch(machine -> machine.state() == Machine.State.RUNNING));
    }

    private static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .pollInSameThread();
    }
}
