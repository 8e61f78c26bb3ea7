package dev.heddle.agent.logs;

import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;

/** A name that may be looked at only so often, so that one job's pattern cannot backtrack for ever on a thread that all share. */
final class BoundedMatch implements CharSequence {
    private static final int MAX_STEPS = 100_000;

    private final String name;
    private int steps;

    private BoundedMatch(String name) {
        this.name = name;
    }

    /** Whether the name contains the pattern, or nothing if that takes too long to tell. */
    static Optional<Boolean> find(String pattern, String name) {
        try {
            return Optional.of(
                    Pattern.compile(pattern).matcher(new BoundedMatch(name)).find());
        } catch (CancellationException tooLong) {
            return Optional.empty();
        }
    }

    @Override
    public char charAt(int index) {
        if (++steps > MAX_STEPS) {
            throw new CancellationException();
        }
        return name.charAt(index);
    }

    @Override
    public int length() {
        return name.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return name.subSequence(start, end);
    }

    @Override
    public String toString() {
        return name;
    }
}
