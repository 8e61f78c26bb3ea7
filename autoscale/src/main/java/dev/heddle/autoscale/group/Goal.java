package dev.heddle.autoscale.group;

/**
 * The sizes between which a policy is content, counting the machines that serve or are on their way.
 *
 * @param useful the size up to which drains are cancelled, though nothing is bought past {@code atLeast}
 * @param reason sentences, with the numbers
 */
public record Goal(int atLeast, int atMost, int useful, String reason) {
    public Goal(int atLeast, int atMost, String reason) {
        this(atLeast, atMost, atLeast, reason);
    }

    /** For when nothing is known that can be trusted. The group still grows to its minimum, and nothing is drained. */
    public static Goal hold(String reason) {
        return new Goal(0, Steps.KEEP_ALL, reason);
    }

    public Goal withAtLeast(int size) {
        return new Goal(size, atMost, reason);
    }
}
