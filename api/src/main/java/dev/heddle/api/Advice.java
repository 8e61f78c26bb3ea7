package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The size that a recurring job's containers need.
 *
 * @param memoryMb with {@code cores}, enough for any of its tasks; for a job that has only a master, for that
 * @param runs how many the advice rests on
 * @param job its name, with {@code #} for dates and numbers, or its tag
 */
public record Advice(long memoryMb, long cores, int runs, String user, String job, List<Kind> kinds) {
    /**
     * The master, or one kind of task.
     *
     * @param asked in the latest run
     * @param savedMb for each container, once the cluster has rounded the advised size up; negative if it should ask for more
     * @param settings what to change, as the job's engine spells it
     * @param evidence oldest first
     */
    public record Kind(
            String name, Size asked, Size advised, long savedMb, List<String> settings, List<Evidence> evidence) {}

    /**
     * What those containers used in one run.
     *
     * @param whole false if it failed early, still runs, or was seen only in part
     * @param containers how many have ended
     * @param cutShort how many of them were killed for their memory, or gave way
     */
    public record Evidence(
            String application,
            long startedAtMillis,
            boolean whole,
            int containers,
            int cutShort,
            Spread memoryMb,
            @Nullable Spread cores) {}

    /** Over all readings of single containers. */
    public record Spread(double median, double p95, double peak) {}
}
