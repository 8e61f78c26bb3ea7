package dev.heddle.cluster.scenario;

import static java.time.Duration.ofSeconds;

import dev.heddle.cluster.ClusterConfig;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.queue.UserLimit;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Short ways to write sizes, asks and queues. */
public final class Given {
    public static final Tuning TUNING = Tuning.defaults(new Tuning.Sizing(
            Resources.ofMibAndCores(256, 1),
            Resources.ofMibAndCores(256, 1),
            new Governed<>(Resources.of(1 << 20, 256_000, 16_000), "maximum-allocation")));

    private Given() {}

    /** With one core. */
    public static Resources gib(int gib) {
        return size(gib, 1);
    }

    public static Resources size(int gib, int cores) {
        return Resources.ofMibAndCores(gib * 1024L, cores);
    }

    public static AskRow containers(int count, Resources size) {
        return AskRow.anywhere(new AskKey(1, 0), size, count);
    }

    public static AskRow at(String place, int count, Resources size, boolean relax) {
        return AskRow.at(new AskKey(1, 0), place, size, count, relax);
    }

    public static AskRow labelled(String label, int count, Resources size) {
        return new AskRow(new AskKey(1, 0), AskRow.ANYWHERE, size, count, true, label, List.of(), null);
    }

    public static Draft queue(String name, Draft... children) {
        return new Draft(
                QueueSpec.named(name, Stream.of(children).map(Draft::spec).toArray(QueueSpec[]::new)));
    }

    /** A queue being described. What is said of its share holds in every partition. */
    public record Draft(QueueSpec spec) {
        public Draft guaranteed(int percent) {
            return share(share -> share.withGuarantee(Amount.all(new Amount.OfParent(percent / 100.0))));
        }

        public Draft atMost(int percent) {
            return share(share -> share.withMaximum(
                    new Governed<>(Amount.all(new Amount.OfParent(percent / 100.0)), "maximum-capacity")));
        }

        public Draft weight(double weight) {
            return share(share -> share.withWeight(weight));
        }

        public Draft mastersShare(double fraction) {
            return share(share -> share.withMastersFraction(new Governed<>(fraction, "maxAMShare")));
        }

        public Draft ordering(Ordering ordering) {
            return habits(ordering, spec.spread(), spec.rightSize());
        }

        public Draft rightSized() {
            return habits(spec.ordering(), spec.spread(), true);
        }

        public Draft spread() {
            return habits(spec.ordering(), true, spec.rightSize());
        }

        public Draft maxRunning(int all, int perUser) {
            Admission old = spec.admission();
            Admission limits = new Admission(
                    old.open(),
                    old.submit(),
                    old.administer(),
                    old.maxApplications(),
                    new Governed<>(all, "maxRunningApps"),
                    new Governed<>(perUser, "userMaxAppsDefault"),
                    old.largestContainer(),
                    old.defaultPriority(),
                    old.defaultLifetime(),
                    old.maxLifetime());
            return new Draft(spec.withLimits(limits, spec.userLimit(), spec.preemption()));
        }

        public Draft userLimit(double minimumFraction, double factor) {
            UserLimit limit = new UserLimit(
                    new Governed<>(minimumFraction, "minimum-user-limit-percent"),
                    new Governed<>(factor, "user-limit-factor"),
                    Map.of());
            return new Draft(spec.withLimits(spec.admission(), limit, spec.preemption()));
        }

        /** It takes back its guarantee or all of its fair share at once, also among its own applications. */
        public Draft preempts() {
            return preemption(new Preemption(Duration.ZERO, Duration.ZERO, 1, true, true, true, null, 1, 1));
        }

        public Draft preemption(Preemption rules) {
            return new Draft(spec.withLimits(spec.admission(), spec.userLimit(), rules));
        }

        private Draft habits(Ordering ordering, boolean spread, boolean rightSize) {
            return new Draft(new QueueSpec(
                    spec.name(),
                    spec.shares(),
                    spec.defaultPartition(),
                    ordering,
                    spec.priority(),
                    spread,
                    rightSize,
                    spec.admission(),
                    spec.userLimit(),
                    spec.preemption(),
                    spec.children(),
                    spec.onDemand()));
        }

        private Draft share(UnaryOperator<Share> change) {
            Share changed = change.apply(spec.share(QueueSpec.DEFAULT_PARTITION));
            return new Draft(
                    spec.withShare(QueueSpec.DEFAULT_PARTITION, changed).withShare(QueueSpec.ANY_PARTITION, changed));
        }
    }

    public static ClusterConfig config(ResourceTypes types, Duration expiry) {
        return config(types, expiry, expiry);
    }

    /** {@code expiry} is that of masters and of grants. */
    public static ClusterConfig config(ResourceTypes types, Duration nodeExpiry, Duration expiry) {
        return new ClusterConfig(
                types,
                0,
                ofSeconds(1),
                nodeExpiry,
                expiry,
                expiry,
                2,
                1000,
                0,
                new Governed<>(1000, "max-applications"),
                1000,
                new ClusterConfig.SafeMode(0.9, new Governed<>(ofSeconds(10), "scheduling-wait-ms")),
                ClusterConfig.Quarantine.DEFAULT);
    }
}
