package dev.heddle.cluster;

import static dev.heddle.cluster.scenario.Given.containers;
import static dev.heddle.cluster.scenario.Given.gib;
import static dev.heddle.cluster.scenario.Given.queue;
import static dev.heddle.cluster.scenario.Given.size;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Federation;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.MasterAddress;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.scenario.Given;
import dev.heddle.cluster.scenario.Job;
import dev.heddle.cluster.scenario.MemoryStore;
import dev.heddle.cluster.scenario.Shell;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.ResourceTypes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Clusters of one node each, of 8 GB, whose managers call each other only when a test says so. */
abstract class Neighbours {
    static final Duration EXPIRY = ofMinutes(10);
    static final ApplicationKey JOB = new ApplicationKey(1, 1);
    static final ApplicationKey OTHER = new ApplicationKey(2, 1);

    long now;
    final Member home = new Member("home", 0, queue("a"), queue("b"));
    Member lender = new Member("lender", 1000, queue("a"), queue("b"));
    List<Federation.Member> others = List.of(Federation.Member.lender("lender"));

    /** One cluster, through its managers' restarts. */
    final class Member {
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

    /** The job fills its home, and then asks for this many more. The lender has answered once, with its room. */
    void start(Job job, int more) {
        home.apply(new Command.Federate(new Federation("home", home.epochs, others)));
        home.apply(job.submit(JOB));
        home.register(JOB.attempt(1));
        ask(containers(8 - home.status().containers() + more, gib(1)));
        exchange();
    }

    List<ContainerInfo> borrow(int count) {
        start(Job.job("a"), count);
        exchange();
        return infos(poll());
    }

    void restartHome() {
        home.start(home.shell.containersOf(JOB));
        home.apply(new Command.Federate(new Federation("home", home.epochs, others)));
    }

    Effect.Delivery ask(AskRow... rows) {
        return home.allocate(JOB.attempt(1), List.of(rows), List.of());
    }

    Effect.Delivery poll() {
        return ask();
    }

    static List<ContainerInfo> infos(Effect.Delivery delivery) {
        return delivery.borrowed().stream().map(Lent::info).toList();
    }

    String why() {
        return home.shell.cluster.why(JOB, time()).stream()
                .map(reason -> reason.message(ResourceTypes.STANDARD))
                .collect(joining("\n"));
    }

    void pass(Duration time) {
        now += time.toMillis();
        lender.apply(new Command.Tick(Map.of()));
        exchange();
    }

    void failCall() {
        call(home, lender);
        home.apply(new Command.LenderFailed("lender", "refused"));
    }

    void exchange() {
        exchange(home, lender);
    }

    void exchange(Member from, Member to) {
        LoanRequest request = call(from, to);
        if (request != null) {
            from.apply(new Command.LenderAnswered(to.name, answer(to, request)));
        }
    }

    LoanRequest call(Member from, Member to) {
        return from.apply(new Command.Borrow(to.name)).stream()
                .map(effect -> ((Effect.CallLender) effect).request())
                .findAny()
                .orElse(null);
    }

    LoanReply answer(Member from, LoanRequest request) {
        List<Effect> effects =
                from.apply(new Command.Lend(request, from.epochs, order -> new Caller(order.user(), List.of(), false)));
        return ((Effect.AnswerHome) effects.get(effects.size() - 1)).reply();
    }

    Time time() {
        return new Time(now, now);
    }
}
