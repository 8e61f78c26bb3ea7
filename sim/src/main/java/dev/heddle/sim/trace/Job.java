package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One application of a trace.
 *
 * @param queue empty for none
 * @param master {@link Resources#NONE} if it runs outside the cluster
 * @param startUpMillis from the start of its master to its first ask
 * @param stages each begins when every task of the one before has ended
 */
public record Job(
        String name,
        String user,
        String queue,
        long submitMillis,
        Resources master,
        long startUpMillis,
        List<List<Tasks>> stages) {
    /** Where a trace names none. */
    public static final String ANONYMOUS = "sim";
    /** Memory, cores and GPUs. */
    public static final ResourceTypes TYPES =
            ResourceTypes.withExtra(List.of(new ResourceTypes.Type(ResourceTypes.GPU, "")));

    /**
     * Containers that are alike.
     *
     * @param size of the {@link #TYPES}
     * @param delayMillis they are not asked for sooner than this after the job's submission
     */
    public record Tasks(int count, Resources size, long durationMillis, long delayMillis) {
        /** So that the order of a file's rows does not matter. */
        static final Comparator<Tasks> ORDER = Comparator.comparingLong(Tasks::delayMillis)
                .thenComparingLong(Tasks::durationMillis)
                .thenComparingInt(Tasks::count)
                .thenComparing(tasks -> tasks.size().toString());
    }

    public Stream<Tasks> tasks() {
        return stages.stream().flatMap(List::stream);
    }

    /** How long it takes if it never waits. */
    public long leastMillis() {
        long millis = startUpMillis;
        for (List<Tasks> stage : stages) {
            long begins = millis;
            millis = stage.stream()
                    .mapToLong(tasks -> Math.max(begins, tasks.delayMillis()) + tasks.durationMillis())
                    .max()
                    .orElse(begins);
        }
        return millis;
    }

    Job shiftedBy(long millis) {
        return new Job(name, user, queue, submitMillis + millis, master, startUpMillis, stages);
    }
}
