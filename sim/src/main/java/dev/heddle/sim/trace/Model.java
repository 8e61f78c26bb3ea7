package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;

/**
 * What public traces leave open. These are assumptions, not measurements.
 *
 * @param startUp of a SWIM job's master, and of each of its tasks
 * @param mapInputMib a map is made for each such part of the input that is begun
 * @param reduceInputMib the same for reduces and the shuffle
 * @param machineMib what a memory of 1.0 means in an Alibaba trace
 */
public record Model(
        Resources master,
        Resources map,
        Resources reduce,
        Duration startUp,
        long mapInputMib,
        int maxMaps,
        long reduceInputMib,
        int maxReduces,
        long mibPerSecond,
        long machineMib) {
    public static final Model DEFAULT = new Model(
            Resources.ofMibAndCores(2048, 1),
            Resources.ofMibAndCores(2048, 1),
            Resources.ofMibAndCores(4096, 1),
            Duration.ofSeconds(10),
            128,
            2000,
            1024,
            200,
            10,
            256 << 10);
}
