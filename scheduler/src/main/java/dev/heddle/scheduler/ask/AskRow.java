package dev.heddle.scheduler.ask;

import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of an ask, as YARN has it. Its count replaces the count that was there.
 *
 * @param place a host, a rack (which starts with a slash) or {@link #ANYWHERE}, whose count is the ask's total
 * @param relax false on the total forbids nodes outside the named racks; on a rack, all but the named hosts in it
 * @param partition null for the queue's default. Only the total's counts.
 * @param tags carried by the containers, for constraints to count
 */
public record AskRow(
        AskKey key,
        String place,
        Resources size,
        int count,
        boolean relax,
        @Nullable String partition,
        List<String> tags,
        @Nullable Constraint constraint) {
    public static final String ANYWHERE = "*";

    public AskRow {
        tags = List.copyOf(tags);
    }

    public static AskRow at(AskKey key, String place, Resources size, int count, boolean relax) {
        return new AskRow(key, place, size, count, relax, null, List.of(), null);
    }

    public static AskRow anywhere(AskKey key, Resources size, int count) {
        return at(key, ANYWHERE, size, count, true);
    }

    public boolean isTotal() {
        return place.equals(ANYWHERE);
    }
}
