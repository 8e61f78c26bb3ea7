package dev.heddle.bench.core;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.queue.UserLimit;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A full cluster with a standing backlog. Containers exit in random order, each in a heartbeat of its own, and masters
 * poll in turn, topping up their asks. Queues have guarantees and maxima, users are limited, and packing and preemption
 * are on.
 */
final class Churn {
    private static final int SHAPES = 50;
    private static final int ASKS_EACH = 3;
    private static final int BACKLOG = 100;
    private static final int LEAVES_EACH = 20;

    /** Virtual time runs as if the core just met its target, so each second's tick is paid for. */
    private static final int EXITS_PER_MILLISECOND = 300;

    private final Rig rig;
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Master> masters = new ArrayList<>();
    private final List<ContainerInfo> running = new ArrayList<>();
    private int turn;
    private long exits;
    private double leastFull = 1;

    private static final class Master {
        private final AttemptKey attempt;
        private final List<AskRow> asks;

        /** One bit for each ask that has had a grant since it was last sent. */
        private int spent = -1;

        Master(AttemptKey attempt, List<AskRow> asks) {
            this.attempt = attempt;
            this.asks = asks;
        }
    }

    Churn(int nodes, int queues, int applications) {
        rig = new Rig(nodes, plan(queues));
        for (int i = 0; i < applications; i++) {
            int leaf = i % queues;
            AttemptKey attempt =
                    rig.start("user" + random.nextInt(100), "root.p%d.q%d".formatted(leaf / LEAVES_EACH, leaf));
            masters.add(new Master(
                    attempt,
                    IntStream.range(0, ASKS_EACH)
                            .mapToObj(
                                    ask -> AskRow.anywhere(new AskKey(ask, 0), shape(random.nextInt(SHAPES)), BACKLOG))
                            .toList()));
        }
        masters.forEach(this::topUp);
        int granted;
        do {
            granted = IntStream.range(0, applications).map(master -> poll()).sum();
        } while (granted > 0);
    }

    /** Ends some containers and lets one master poll. Returns how many containers that master was handed. */
    int step(int ends) {
        for (int i = 0; i < ends && !running.isEmpty(); i++) {
            Collections.swap(running, random.nextInt(running.size()), running.size() - 1);
            rig.exit(running.remove(running.size() - 1));
            if (++exits % EXITS_PER_MILLISECOND == 0) {
                passMillisecond();
            }
        }
        return poll();
    }

    /** The least that the dominant resource was used at any tick. */
    double leastFull() {
        return leastFull;
    }

    private int poll() {
        Master master = masters.get(turn);
        turn = (turn + 1) % masters.size();
        topUp(master);
        rig.apply(Rig.SETTLE);
        List<ContainerInfo> granted = rig.collect(master.attempt).granted();
        for (ContainerInfo container : granted) {
            master.spent |= 1 << container.ask().priority();
            running.add(container);
        }
        return granted.size();
    }

    private void topUp(Master master) {
        List<AskRow> rows = new ArrayList<>(ASKS_EACH);
        for (int ask = 0; ask < ASKS_EACH; ask++) {
            if ((master.spent & 1 << ask) != 0) {
                rows.add(master.asks.get(ask));
            }
        }
        master.spent = 0;
        rig.ask(master.attempt, rows);
    }

    private void passMillisecond() {
        rig.advance(1);
        if (rig.millis() % 1000 == 0) {
            QueueStatus.Usage usage = rig.tick();
            leastFull = Math.min(leastFull, usage.used().dominantShareOf(usage.total()));
        }
    }

    /** Ten sizes of memory by five counts of cores. */
    private static Resources shape(int number) {
        return Resources.ofMibAndCores(1024L * (1 + 2 * (number / 5)), 1 + number % 5);
    }

    private static QueuePlan plan(int queues) {
        int parents = queues / LEAVES_EACH;
        QueueSpec[] children = IntStream.range(0, parents)
                .mapToObj(parent -> limited(
                        QueueSpec.named(
                                "p" + parent,
                                IntStream.range(0, LEAVES_EACH)
                                        .mapToObj(leaf -> leaf(parent * LEAVES_EACH + leaf))
                                        .toArray(QueueSpec[]::new)),
                        parents))
                .toArray(QueueSpec[]::new);
        Tuning tuning = Tuning.defaults(Rig.SIZING)
                .with(
                        Tuning.Locality.NO_WAIT,
                        Tuning.Packing.DEFAULT,
                        new Tuning.Preempting(Tuning.Preempting.Mode.ON, Duration.ofSeconds(15), 0));
        return QueuePlan.of(QueueSpec.named("root", children), tuning);
    }

    private static QueueSpec leaf(int number) {
        Duration patience = Duration.ofSeconds(5);
        return limited(QueueSpec.named("q" + number), LEAVES_EACH)
                .withLimits(
                        Admission.OPEN,
                        new UserLimit(new Governed<>(0.5, ""), new Governed<>(10.0, ""), Map.of()),
                        new Preemption(patience, patience, 0.5, true, true, true, null, 1, 1));
    }

    /** Guaranteed half of an equal part of its parent, and allowed at most four such parts. */
    private static QueueSpec limited(QueueSpec queue, int siblings) {
        return queue.withShare(
                QueueSpec.DEFAULT_PARTITION,
                Share.EQUAL
                        .withGuarantee(Amount.all(new Amount.OfParent(0.5 / siblings)))
                        .withMaximum(new Governed<>(Amount.all(new Amount.OfParent(Math.min(1, 4.0 / siblings))), "")));
    }
}
