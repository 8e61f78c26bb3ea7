package dev.heddle.manager.config;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.store.Change;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.Stamps;
import java.util.Optional;

/**
 * The epochs that this cluster's container ids may carry. Clusters that are federated are each given their own.
 *
 * @param range how many there are, counting from the first
 * @param stamps the same for its applications' ids
 */
public record Epochs(long first, long range, Stamps stamps) {
    /** An epoch has the bits of a container's number that are above its counter and below its sign. */
    private static final long ALL = 1L << (Long.SIZE - 1 - ContainerKey.EPOCH_SHIFT);

    /** {@code name} is the cluster's own among the site's. */
    static Epochs read(Settings site, String name) {
        long first = site.longInteger(ManagerConfig.MANAGER + "epoch", 0)
                .atLeast(0)
                .atMost(ALL - 2)
                .value();
        Setting<Long> range = site.longInteger(ManagerConfig.MANAGER + "epoch.range", 0)
                .atLeast(0)
                .atMost(ALL - first);
        if (range.value() == 1) {
            throw range.invalid("container ids would repeat after a restart. Set it to 1000, say, or to 0 for no end.");
        }
        return new Epochs(
                first,
                range.value() == 0 ? ALL - first : range.value(),
                NamedClusters.read(site).stampsOf(name));
    }

    public EpochRange all() {
        return new EpochRange(first, range);
    }

    /** The start that follows the last one. Its timestamp is later, even if the clock has been set back. */
    public Change.Run after(Optional<Change.Run> last, long wallMillis) {
        return last.map(run -> new Change.Run(
                        run.epoch() < first ? first : first + (run.epoch() - first + 1) % range,
                        stamps.from(Math.max(wallMillis, run.clusterTimestamp() + 1))))
                .orElse(new Change.Run(first, stamps.from(wallMillis)));
    }
}
