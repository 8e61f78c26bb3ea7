package dev.heddle.router.members;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** A member did not answer. What was asked of it may have been done even so. */
public final class Absent extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean isBrief;

    Absent(String member, String why, boolean isBrief) {
        this("Cluster %s does not answer: %s.".formatted(member, why), isBrief);
    }

    public Absent(String message, boolean isBrief) {
        super(message, null, false, false);
        this.isBrief = isBrief;
    }

    /** Whether it is still worth waiting for, as through a restart or a failover. */
    public boolean isBrief() {
        return isBrief;
    }

    /** One for several. */
    public static Absent of(Collection<Absent> all, String consequence) {
        return new Absent(
                all.stream().map(Absent::getMessage).collect(joining(" ", "", " " + consequence)),
                all.stream().anyMatch(Absent::isBrief));
    }
}
