package dev.heddle.api.merge;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationView;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An application's place in every list, which is also the cursor that every manager takes. Lists run from the newest down. */
public record Place(long submittedMillis, long clusterTimestamp, long number) {
    public static final Comparator<Place> NEWEST_FIRST = Comparator.comparingLong(Place::submittedMillis)
            .thenComparingLong(Place::clusterTimestamp)
            .thenComparingLong(Place::number)
            .reversed();

    private static final Pattern TEXT = Pattern.compile("(\\d{1,18})-application_(\\d{1,18})_(\\d{1,18})");

    public static Place of(ApplicationView application) {
        return parse(application.submittedAtMillis() + "-" + application.id());
    }

    public static Place parse(String cursor) {
        Matcher parts = TEXT.matcher(cursor);
        if (!parts.matches()) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST,
                    "after is '%s', but must be the next of an earlier page".formatted(cursor));
        }
        return new Place(
                Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)));
    }

    public String cursor() {
        return String.format(Locale.ROOT, "%d-application_%d_%04d", submittedMillis, clusterTimestamp, number);
    }
}
