package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.at;
import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What is borrowed, and what is not. */
class BorrowingTest extends Neighbours {
    @Test
    void whatFitsNowhereAtHomeRunsOnTheLenderAndItsEndComesBack() {
        List<ContainerInfo> borrowed = borrow(3);

        assertThat(borrowed).hasSize(3).allSatisfy(container -> {
            assertThat(container.node()).isEqualTo(lender.node);
            assertThat(container.id().attempt()).isEqualTo(JOB.attempt(1));
            assertThat(container.id().epoch()).isEqualTo(1000);
        });
        assertThat(lender.status().stored().submission())
                .extracting(Submission::type, Submission::user)
                .containsExactly("heddle-loan", "ana");
        assertThat(why())
                .isEqualTo("It has borrowed 3 containers from cluster lender: %s."
                        .formatted(ResourceTypes.STANDARD.describe(size(3, 3))));

        ContainerKey first = borrowed.get(0).id();
        lender.exit(first, 7);
        exchange();
        assertThat(poll().ended()).containsExactly(new Exit(first, 7, ""));
        exchange();
        assertThat(lender.effects).doesNotContain(new Effect.AcknowledgeExit(lender.node.id(), first));
        assertThat(poll().ended()).isEmpty();
        exchange();
        assertThat(lender.effects).contains(new Effect.AcknowledgeExit(lender.node.id(), first));
    }

    @Test
    void anAskThatIsBoundToItsHomeStaysThere() {
        start(Job.job("a"), 0);
        ask(at("home-node", 1, gib(1), true), at("*", 1, gib(1), false));
        exchange();
        assertThat(why()).contains("a strict place");
        assertThat(lender.status()).isNull();
    }

    @Test
    void aQueuesMaximumAtHomeIsNoCauseToBorrow() {
        Member capped = new Member("capped", 0, queue("a").atMost(50), queue("b"));
        capped.apply(new Command.Federate(new Federation("capped", capped.epochs, others)));
        capped.apply(Job.job("a").submit(JOB));
        capped.register(JOB.attempt(1));
        assertThat(capped.allocate(JOB.attempt(1), List.of(containers(6, gib(1))), List.of())
                        .granted())
                .hasSize(4);
        exchange(capped, lender);
        exchange(capped, lender);
        assertThat(lender.status()).isNull();
    }

    @Test
    void theLendersQueueLimitsWhatIsLentAndSaysSo() {
        lender = new Member("lender", 1000, queue("a").atMost(25), queue("b"));
        assertThat(borrow(5)).hasSize(2);
        assertThat(why())
                .contains(
                        "borrowed 2 containers",
                        "Nothing more is borrowed from lender. Queue root.a may hold",
                        "maximum-capacity");
    }

    @Test
    void aLenderWithoutTheQueueRefusesAndKeepsNoTrace() {
        lender = new Member("lender", 1000, queue("x"), queue("y"));
        assertThat(borrow(1)).isEmpty();
        assertThat(why()).contains("Nothing more is borrowed from lender.", "root.a");
        assertThat(lender.status()).isNull();
    }

    @Test
    void theLenderTakesItsRoomBackAndTheMasterIsWarned() {
        lender =
                new Member("lender", 1000, queue("a"), queue("b").guaranteed(50).preempts());
        lender.run(borrow(8));
        lender.apply(Job.job("b").submit(OTHER));
        lender.register(OTHER.attempt(1));
        lender.allocate(OTHER.attempt(1), List.of(containers(2, gib(1))), List.of());

        Set<ContainerKey> warned = new HashSet<>();
        List<Exit> ended = new ArrayList<>();
        for (int second = 0; second < 10; second++) {
            pass(ofSeconds(1));
            Effect.Delivery delivery = poll();
            delivery.toBePreempted().forEach(container -> warned.add(container.id()));
            ended.addAll(delivery.ended());
        }
        assertThat(ended)
                .hasSize(2)
                .allMatch(exit -> exit.status() == Exit.PREEMPTED && warned.contains(exit.container()));
    }

    @Test
    void overlappingEpochsAreRefusedWithTheSettingToChange() {
        lender = new Member("lender", 999, queue("a"), queue("b"));
        assertThat(borrow(1)).isEmpty();
        assertThat(why()).contains("999 to 1998, overlap those of home, 0 to 999", "yarn.resourcemanager.epoch.range");
        assertThat(lender.status()).isNull();
    }

    @Test
    void twoLendersThatShareEpochsAreBothRefused() {
        Member twin = new Member("twin", 1500, queue("a"), queue("b"));
        others = List.of(Federation.Member.lender("lender"), Federation.Member.lender("twin"));
        start(Job.job("a"), 0);
        exchange(home, twin);
        ask(containers(1, gib(1)));
        exchange();
        exchange(home, twin);
        assertThat(poll().borrowed()).isEmpty();
        assertThat(why()).contains("overlap those of twin", "overlap those of lender");
    }

    @Test
    void whatIsBeingAskedOfOneLenderIsNotAskedOfAnother() {
        Member second = new Member("second", 2000, queue("a"), queue("b"));
        others = List.of(Federation.Member.lender("lender"), Federation.Member.lender("second"));
        start(Job.job("a"), 10);
        exchange(home, second);
        LoanRequest slow = call(home, lender);
        exchange(home, second);
        assertThat(second.status()).isNull();

        home.apply(new Command.LenderAnswered("lender", answer(lender, slow)));
        exchange(home, second);
        assertThat(poll().borrowed())
                .extracting(lent -> lent.info().node())
                .hasSize(10)
                .filteredOn(second.node::equals)
                .hasSize(2);
    }

    @Test
    void aGrantThatIsNoLongerWantedGoesBack() {
        start(Job.job("a"), 3);
        LoanReply reply = answer(lender, call(home, lender));
        ask(containers(1, gib(1)));
        home.apply(new Command.LenderAnswered("lender", reply));
        exchange();
        assertThat(poll().borrowed()).hasSize(1);
        assertThat(lender.shell.containersOf(JOB)).hasSize(1);
    }

    @Test
    void aReleaseAndTheApplicationsEndReachTheLender() {
        List<ContainerInfo> borrowed = borrow(2);
        lender.run(borrowed);
        ContainerKey first = borrowed.get(0).id();
        assertThat(home.allocate(JOB.attempt(1), List.of(), List.of(first)).ended())
                .extracting(Exit::container)
                .containsExactly(first);
        exchange();
        assertThat(lender.effects).contains(new Effect.StopContainer(lender.node.id(), first));
        assertThat(poll().ended()).isEmpty();

        home.apply(new Command.FinishMaster(JOB.attempt(1), Verdict.SUCCEEDED, "", ""));
        exchange();
        assertThat(lender.status().stored().verdict()).isEqualTo(Verdict.SUCCEEDED);
        assertThat(lender.status().containers()).isZero();
        assertThat(lender.effects).contains(new Effect.CleanUp(lender.node.id(), JOB));
    }

    @Test
    void anotherApplicationWithTheSameIdIsLeftAlone() {
        lender.apply(Job.job("a").submit(JOB));
        assertThat(borrow(1)).isEmpty();
        assertThat(why()).contains("another application with the id");
        home.apply(new Command.Kill(Scenario.OPERATOR, JOB, ""));
        exchange();
        assertThat(lender.status().state()).isEqualTo(ApplicationState.ACCEPTED);
    }

    @Test
    void noUserCanPoseAsAStandInOrSpeakForOne() {
        borrow(1);
        assertThatThrownBy(() -> lender.register(JOB.attempt(1))).hasMessageContaining("only borrows here");
        assertThatThrownBy(() -> home.apply(new Command.Submit(
                        Scenario.OPERATOR, lender.status().stored().submission())))
                .hasMessageContaining("heddle-loan is the manager's own");
        assertThatThrownBy(() -> lender.apply(Job.job("a").submit(JOB))).hasMessageContaining("which borrows here");
    }
}
