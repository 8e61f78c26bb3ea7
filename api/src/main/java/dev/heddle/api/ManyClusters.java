package dev.heddle.api;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Several named clusters as if they were one. What only one cluster can do is refused until that one is named. */
public interface ManyClusters extends Management {
    List<String> names();

    /** The same view of one of them. An unknown name is refused with the known ones. */
    ManyClusters only(String name);

    /** Asks them all at once. One that does not answer in time is among the {@link #gaps}. */
    <T> Map<String, T> fromEach(Function<Management, T> question);

    /** The {@link Vitals.Software#proxy} of the application's own cluster. */
    String proxyOf(String applicationId);
}
