package dev.heddle.fleet.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.provider.Machine;
import dev.heddle.fleet.provider.Provider;
import dev.heddle.fleet.provider.ProviderContract;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AwsProviderTest extends ProviderContract {
    private final AwsStub aws = new AwsStub();
    private final QueryServer server = new QueryServer(aws);
    private final AwsProvider provider = server.provider("own");

    AwsProviderTest() throws IOException {}

    @AfterEach
    void stop() {
        server.close();
    }

    @Override
    protected Provider provider() {
        return provider;
    }

    @Override
    protected Provider neighbour() {
        return server.provider("other");
    }

    @Override
    protected void takeAway(String id) {
        aws.set("own", id, "Terminating:Wait");
    }

    @Test
    void readsEveryPageAndOutlastsThrottling() {
        aws.throttles = 1;
        provider.growTo(210);
        assertThat(provider.list())
                .hasSize(210)
                .allMatch(machine -> machine.address().equals("127.0.0.2"));
    }

    @Test
    void aSpotNoticeGivesADeadlineAndAReplacement() {
        provider.growTo(2);
        aws.noticed.add("i-00001");
        provider.growTo(2);
        assertThat(provider.list())
                .extracting(Machine::state, Machine::deadline)
                .containsExactly(
                        tuple(Machine.State.LEAVING, AwsStub.NOTICE.plusSeconds(120)),
                        tuple(Machine.State.RUNNING, null),
                        tuple(Machine.State.RUNNING, null));
        provider.remove("i-00001");
        assertThat(aws.desired).containsEntry("own", 2);
    }

    @Test
    void anOldListingEndsNoInstanceTwiceAndFailsNoHook() {
        provider.growTo(3);
        takeAway("i-00002");
        provider.list();
        aws.lags = true;
        aws.changes.clear();
        for (String id : List.of("i-00001", "i-00001", "i-00002", "i-00002")) {
            provider.keepAlive(id);
            provider.remove(id);
        }
        assertThat(aws.desired).containsEntry("own", 2);
        assertThat(aws.changes)
                .containsOnlyOnce("TerminateInstanceInAutoScalingGroup")
                .contains("RecordLifecycleActionHeartbeat");
        assertThat(provider.list().get(0).state()).isEqualTo(Machine.State.LEAVING);
    }

    @Test
    void instancesThatAreVeryNewOrSetAsideAreNoTrouble() {
        provider.growTo(1);
        aws.unknownToEc2.add("i-00001");
        aws.set("own", "i-parked", "Terminating:Retained");
        aws.set("own", "i-standby", "Standby");
        aws.set("own", "i-strange", "Hibernating:Soon");
        provider.remove("i-standby");
        assertThat(provider.list()).containsExactly(new Machine("i-00001", "", Machine.State.STARTING));
        assertThat(aws.changes).containsExactly("SetDesiredCapacity");
    }

    @Test
    void refusalsSayWhatToDo() {
        assertThatThrownBy(() -> provider.growTo(AwsStub.MAX_SIZE + 1))
                .isInstanceOfSatisfying(
                        FleetException.class, e -> assertThat(e.isLasting()).isTrue())
                .hasMessageContaining("Raise its maximum size");
        assertThat(aws.desired).containsEntry("own", AwsStub.MAX_SIZE);
        assertThatThrownBy(() -> server.provider("none").list())
                .hasMessageContaining("There is no Auto Scaling group none");
    }
}
