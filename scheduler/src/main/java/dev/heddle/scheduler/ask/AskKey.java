package dev.heddle.scheduler.ask;

/** What tells one of an application's asks from another. The lower priority goes first, then the lower request id. */
public record AskKey(int priority, long requestId) implements Comparable<AskKey> {
    @Override
    public int compareTo(AskKey other) {
        return priority != other.priority
                ? Integer.compare(priority, other.priority)
                : Long.compare(requestId, other.requestId);
    }
}
