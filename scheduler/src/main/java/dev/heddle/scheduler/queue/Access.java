package dev.heddle.scheduler.queue;

import java.util.Set;

/** An access list. */
public record Access(boolean everyone, Set<String> users, Set<String> groups) {
    public static final Access EVERYONE = new Access(true, Set.of(), Set.of());
    public static final Access NOBODY = new Access(false, Set.of(), Set.of());

    public Access {
        users = Set.copyOf(users);
        groups = Set.copyOf(groups);
    }

    public boolean allows(Caller caller) {
        return everyone
                || caller.administrator()
                || users.contains(caller.user())
                || caller.groups().stream().anyMatch(groups::contains);
    }
}
