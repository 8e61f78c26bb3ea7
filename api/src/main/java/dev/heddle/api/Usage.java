package dev.heddle.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What containers use now, beside what they were granted. Each list holds its largest rows by granted memory. Containers are listed
 * only for one application.
 */
public record Usage(
        Row cluster, List<Row> queues, List<Row> users, List<Row> applications, List<Row> nodes, List<Row> containers) {
    /**
     * A set of containers.
     *
     * @param name of the application, in an application's row; else empty
     * @param measured how many of the containers have a reading. Those on stock NodeManagers have none.
     * @param asked the sizes that their masters see
     * @param charged the memory and cores that the books hold for them
     * @param cluster theirs, in a view over several; else null
     */
    public record Row(
            String id,
            String name,
            int containers,
            int measured,
            Size asked,
            Size charged,
            Used used,
            @Nullable String cluster) {
        public Row(String id, String name, int containers, int measured, Size asked, Size charged, Used used) {
            this(id, name, containers, measured, asked, charged, used, null);
        }

        public Row in(String owner) {
            return new Row(id, name, containers, measured, asked, charged, used, owner);
        }
    }

    /** Sums over the containers for which each figure is known, and null where it is for none. */
    public record Used(
            @Nullable Long memoryMb,
            @Nullable Double cores,
            @Nullable Long diskReadBytesPerSecond,
            @Nullable Long diskWriteBytesPerSecond,
            @Nullable Long networkInBytesPerSecond,
            @Nullable Long networkOutBytesPerSecond) {}
}
