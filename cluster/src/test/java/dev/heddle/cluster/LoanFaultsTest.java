package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.view.NodeStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a loan when a call, a manager, a node or a master fails. */
class LoanFaultsTest extends Neighbours {
    @Test
    void theGrantsInALostAnswerAreGivenBack() {
        start(Job.job("a"), 2);
        answer(lender, call(home, lender));
        home.apply(new Command.LenderFailed("lender", "timed out"));
        assertThat(why()).contains("The last call failed: timed out");
        exchange();
        exchange();
        List<ContainerInfo> borrowed = infos(poll());
        poll();
        exchange();
        assertThat(lender.shell.containersOf(JOB)).hasSize(2).containsExactlyElementsOf(borrowed);
    }

    @Test
    void aNewManagerAtHomeTakesTheLoanOverAndLosesNoEnd() {
        List<ContainerInfo> borrowed = borrow(2);
        lender.run(borrowed);
        lender.exit(borrowed.get(0).id(), 0);
        exchange();

        restartHome();
        home.register(JOB.attempt(1));
        exchange();
        exchange();
        assertThat(poll().ended())
                .extracting(Exit::container)
                .containsExactly(borrowed.get(0).id());
        assertThat(why()).contains("borrowed 1 container from");
    }

    @Test
    void aNewManagerAtHomeClosesTheStandInOfAnApplicationThatHasEnded() {
        lender.run(borrow(2));
        home.apply(new Command.Kill(Scenario.OPERATOR, JOB, ""));
        restartHome();
        exchange();
        exchange();
        assertThat(lender.status().state()).isEqualTo(ApplicationState.FINISHED);
        assertThat(lender.status().containers()).isZero();
    }

    @Test
    void aLenderThatRestartsKeepsWhatRunsAndWhatItHasLostEndsInTime() {
        List<ContainerInfo> borrowed = borrow(2);
        lender.run(borrowed);
        lender.start(borrowed.subList(0, 1));
        List<Exit> ended = new ArrayList<>();
        for (int step = 0; step <= EXPIRY.toSeconds() / 5; step++) {
            pass(ofSeconds(5));
            ended.addAll(poll().ended());
        }
        assertThat(ended)
                .extracting(Exit::container)
                .containsExactly(borrowed.get(1).id());
        ask(containers(1, gib(1)));
        exchange();
        assertThat(infos(poll()))
                .extracting(container -> container.id().epoch())
                .containsExactly(1001L);
    }

    @Test
    void aLostNodeOfTheLendersIsToldToTheMaster() {
        lender.run(borrow(1));
        lender.apply(new Command.UnregisterNode(lender.node.id()));
        exchange();
        Effect.Delivery delivery = poll();
        assertThat(delivery.ended()).extracting(Exit::status).containsExactly(Exit.ABORTED);
        assertThat(delivery.changedNodes())
                .extracting(NodeStatus::address, NodeStatus::state)
                .containsExactly(tuple(lender.node, NodeState.SHUTDOWN));
    }

    @Test
    void aLenderThatStaysSilentIsWrittenOffAndStopsTheContainersIfItComesBack() {
        lender.run(borrow(2));
        failCall();
        now += EXPIRY.toMillis() - 1;
        failCall();
        assertThat(poll().ended()).isEmpty();
        now++;
        failCall();
        Effect.Delivery delivery = poll();
        assertThat(delivery.ended()).extracting(Exit::status).containsExactly(Exit.ABORTED, Exit.ABORTED);
        assertThat(delivery.changedNodes()).extracting(NodeStatus::state).containsExactly(NodeState.LOST);

        poll();
        exchange();
        assertThat(lender.shell.containersOf(JOB)).isEmpty();
        assertThat(poll().ended()).isEmpty();
    }

    @Test
    void aLenderLetsGoWhenTheHomeStaysSilent() {
        lender.run(borrow(2));
        for (int step = 0; step < EXPIRY.toSeconds(); step++) {
            now += 1000;
            lender.apply(new Command.Tick(Map.of()));
        }
        assertThat(lender.status().stored().diagnostics()).contains("Its home has stopped calling.");
        assertThat(lender.status().containers()).isZero();

        exchange();
        assertThat(ask(containers(1, gib(1))).ended()).hasSize(2);
        assertThat(why()).contains("Its stand-in there has ended.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theNextAttemptBorrowsUnderItsOwnNumberAndKeepsWhatItMay(boolean keeps) {
        Job job = Job.job("a").master(gib(1));
        start(keeps ? job.keepingContainers() : job, 1);
        exchange();
        List<ContainerInfo> first = infos(poll());
        lender.run(first);
        home.apply(new Command.FailAttempt(Scenario.OPERATOR, JOB.attempt(1)));

        assertThat(home.register(JOB.attempt(2)).borrowed()).hasSize(keeps ? 1 : 0);
        home.allocate(JOB.attempt(2), List.of(containers(8, gib(1))), List.of());
        exchange();
        assertThat(infos(home.allocate(JOB.attempt(2), List.of(), List.of())))
                .extracting(container -> container.id().attempt())
                .containsExactly(JOB.attempt(2));
        assertThat(lender.shell.containersOf(JOB).containsAll(first)).isEqualTo(keeps);
    }
}
