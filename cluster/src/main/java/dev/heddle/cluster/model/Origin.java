package dev.heddle.cluster.model;

import dev.heddle.cluster.id.ApplicationKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who caused an application, from the first user down to the container that submitted it. It is whole in each application,
 * so it outlives the jobs that it names. Apart from the users, every link is the submitter's own claim.
 */
public record Origin(List<Cause> chain) {
    public static final Origin UNKNOWN = new Origin(List.of());

    /** A job that resubmits itself would have an endless chain. Past this, the middle goes. */
    public static final int MAX_LINKS = 32;

    public enum Kind {
        USER,
        SERVICE,
        /** A W3C trace id. */
        TRACE,
        QUERY,
        /** A caller context that has no better kind. */
        CONTEXT,
        APPLICATION,
        CONTAINER
    }

    public record Cause(Kind kind, String name) {}

    public Origin {
        chain = List.copyOf(chain);
    }

    /** This chain, and then those of the causes that it lacks. */
    public Origin then(List<Cause> causes) {
        List<Cause> longer = new ArrayList<>(
                Stream.concat(chain.stream(), causes.stream()).distinct().toList());
        if (longer.size() > MAX_LINKS) {
            longer.subList(MAX_LINKS / 2, longer.size() - MAX_LINKS / 2).clear();
        }
        return new Origin(longer);
    }

    public Optional<ApplicationKey> parent() {
        return chain.stream()
                .filter(cause -> cause.kind() == Kind.APPLICATION)
                .reduce((earlier, later) -> later)
                .flatMap(cause -> ApplicationKey.parse(cause.name()));
    }
}
