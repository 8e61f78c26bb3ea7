package dev.heddle.api;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which applications to list. An empty set and a null each allow everything. */
public record ApplicationFilter(
        Set<ApplicationView.State> states,
        @Nullable String user,
        @Nullable String queue) {
    public static final ApplicationFilter ALL = new ApplicationFilter(Set.of(), null, null);

    public boolean matches(ApplicationView application) {
        return (states.isEmpty() || states.contains(application.state()))
                && (user == null || user.equals(application.user()))
                && (queue == null
                        || isWithin(application.queue(), queue)
                        || isWithin(application.queue(), "root." + queue));
    }

    private static boolean isWithin(String path, String ancestor) {
        return path.equals(ancestor) || path.startsWith(ancestor + ".");
    }
}
