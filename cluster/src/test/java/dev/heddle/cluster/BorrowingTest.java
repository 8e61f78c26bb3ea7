package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.at;
import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.MemoryStore;
import dev.heddle.cluster.scenario.Scenario;
import dev.heddle.cluster.scenario.Shell;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clusters of one node each, of 8 GB, whose managers call each other only when a test says so. */
class BorrowingTest {
    private static final Duration EXPIRY = ofMinutes(10);
    private static final ApplicationKey JOB = new ApplicationKey(1, 1);
    private static final ApplicationKey OTHER = new ApplicationKey(2, 1);

    private long now;
    private final Member home = new Member("home", 0, queue("a"), queue("b"));
    private Member lender = new Member("lender", 1000, queue("a"), queue("b"));
    private List<Federation.Member> others = List.of(Federation.Member.lender("lender"));

    /** One cluster, through its managers' restarts. */
    private final class Member {
        final String name;
        final EpochRange epochs;
        final NodeAddress node;
        final QueuePlan plan;
        final MemoryStore store = new MemoryStore();
        final List<Effect> effects = new ArrayList<>();
        Shell shell;
        int runs;

        Member(String name, long firstEpoch, Given.Draft... queues) {
            this.name = name;
            epochs = new EpochRange(firstEpoch, 1000);
            node = new NodeAddress(new NodeKey(name + "-node", 1), 2, "/rack");
            plan = QueuePlan.of(
                    queue("root", queues).spec(),
                    Given.TUNING.with(
                            Tuning.Locality.NO_WAIT,
                            Tuning.Packing.DEFAULT,
                            new Tuning.Preempting(Tuning.Preempting.Mode.ON, ofSeconds(2), 0)));
            start(List.of());
        }

        void start(List<ContainerInfo> running) {
            store.commit(store.pending());
            shell = new Shell(
                    Given.config(ResourceTypes.STANDARD, EXPIRY).withEpoch(epochs.first() + runs++),
                    plan,
                    store,
                    effects::add);
            shell.recover(time());
            apply(new Command.RegisterNode(node, size(8, 8), "", null, Map.of(), running, List.of(), List.of()));
        }

        List<Effect> apply(Command command) {
            List<Effect> caused = shell.apply(command, time());
            shell.apply(new Command.Settle(), time());
            return caused;
        }

        Effect.Registered register(AttemptKey attempt) {
            return shell.ask(
                    new Command.RegisterMaster(attempt, new MasterAddress("", -1, "")),
                    time(),
                    Effect.Registered.class);
        }

        Effect.Delivery allocate(AttemptKey attempt, List<AskRow> asks, List<ContainerKey> releases) {
            apply(new Command.Allocate(attempt, 0, asks, releases, List.of(), List.of()));
            return shell.ask(new Command.Collect(attempt), time(), Effect.Delivery.class);
        }

        void run(List<ContainerInfo> containers) {
            apply(new Command.NodeNews(
                    node.id(), containers.stream().map(ContainerInfo::id).toList(), List.of()));
        }

        void exit(ContainerKey container, int status) {
            apply(new Command.NodeNews(node.id(), List.of(), List.of(new Exit(container, status, ""))));
        }

        ApplicationStatus status() {
            return shell.applications.get(JOB);
        }
    }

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
    }

    /** The job fills its home, and then asks for this many more. The lender has answered once, with its room. */
    private void start(Job job, int more) {
        home.apply(new Command.Federate(new Federation("home", home.epochs, others)));
        home.apply(job.submit(JOB));
        home.register(JOB.attempt(1));
        ask(containers(8 - home.status().containers() + more, gib(1)));
        exchange();
    }

    private List<ContainerInfo> borrow(int count) {
        start(Job.job("a"), count);
        exchange();
        return infos(poll());
    }

    private void restartHome() {
        home.start(home.shell.containersOf(JOB));
        home.apply(new Command.Federate(new Federation("home", home.epochs, others)));
    }

    private Effect.Delivery ask(AskRow... rows) {
        return home.allocate(JOB.attempt(1), List.of(rows), List.of());
    }

    private Effect.Delivery poll() {
        return ask();
    }

    private static List<ContainerInfo> infos(Effect.Delivery delivery) {
        return delivery.borrowed().stream().map(Lent::info).toList();
    }

    private String why() {
        return home.shell.cluster.why(JOB, time()).stream()
                .map(reason -> reason.message(ResourceTypes.STANDARD))
                .collect(joining("\n"));
    }

    private void pass(Duration time) {
        now += time.toMillis();
        lender.apply(new Command.Tick(Map.of()));
        exchange();
    }

    private void failCall() {
        call(home, lender);
        home.apply(new Command.LenderFailed("lender", "refused"));
    }

    private void exchange() {
        exchange(home, lender);
    }

    private void exchange(Member from, Member to) {
        LoanRequest request = call(from, to);
        if (request != null) {
            from.apply(new Command.LenderAnswered(to.name, answer(to, request)));
        }
    }

    private LoanRequest call(Member from, Member to) {
        return from.apply(new Command.Borrow(to.name)).stream()
                .map(effect -> ((Effect.CallLender) effect).request())
                .findAny()
                .orElse(null);
    }

    private LoanReply answer(Member from, LoanRequest request) {
        List<Effect> effects =
                from.apply(new Command.Lend(request, from.epochs, order -> new Caller(order.user(), List.of(), false)));
        return ((Effect.AnswerHome) effects.get(effects.size() - 1)).reply();
    }

    private Time time() {
        return new Time(now, now);
    }
}
