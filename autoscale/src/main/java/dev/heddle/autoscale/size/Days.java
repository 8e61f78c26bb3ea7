package dev.heddle.autoscale.size;

import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * The most that one container needed in each hour of the last week, for a job that never ends.
 *
 * @param lastHour counted from 1970
 * @param peaks oldest first, and ending with that hour's; none for an hour without a reading
 */
public record Days(long lastHour, List<Resources> peaks) {
    public static final Days NONE = new Days(0, List.of());

    static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();
    private static final int DAY = 24;
    private static final int KEPT_HOURS = 7 * DAY + 1;
    private static final double MARGIN = 1.15;

    Days with(long hour, Resources peak) {
        long last = Math.max(hour, lastHour);
        long first = peaks.isEmpty() ? hour : Math.max(lastHour + 1 - peaks.size(), last + 1 - KEPT_HOURS);
        return new Days(
                last,
                LongStream.rangeClosed(first, last)
                        .mapToObj(each -> each == hour ? at(each).max(peak) : at(each))
                        .toList());
    }

    /**
     * What to hold in this hour: enough for it and for the next, as they went on each earlier day, and for the present.
     * Nothing until a whole day has been seen.
     */
    Optional<Resources> need(long hour) {
        Resources thisHour = onEarlierDays(hour);
        Resources nextHour = onEarlierDays(hour + 1);
        return thisHour.isNone() || nextHour.isNone()
                ? Optional.empty()
                : Optional.of(
                        thisHour.max(nextHour).max(at(hour)).max(at(hour - 1)).times(MARGIN));
    }

    private Resources onEarlierDays(long hour) {
        return LongStream.rangeClosed(1, KEPT_HOURS / DAY)
                .mapToObj(days -> at(hour - days * DAY))
                .reduce(Resources.NONE, Resources::max);
    }

    private Resources at(long hour) {
        long index = hour - lastHour + peaks.size() - 1;
        return index < 0 || index >= peaks.size() ? Resources.NONE : peaks.get((int) index);
    }
}
