package dev.heddle.scheduler.ask;

/**
 * What a container does for its application, as far as a manager can tell: it is the master, or one of the tasks of a
 * priority. Every engine gives each kind of task a priority of its own.
 */
public record Role(boolean master, int priority) implements Comparable<Role> {
    public static final Role MASTER = new Role(true, 0);

    public static Role of(boolean master, int priority) {
        return master ? MASTER : new Role(false, priority);
    }

    @Override
    public int compareTo(Role other) {
        return master != other.master
                ? Boolean.compare(other.master, master)
                : Integer.compare(priority, other.priority);
    }
}
