package dev.heddle.autoscale.group;

/** The least and the most machines that a group may have, those that drain apart. */
public record Bounds(int min, int max) {
    public Bounds {
        if (min < 0 || max < min) {
            throw new IllegalArgumentException("a group cannot have from %d to %d machines".formatted(min, max));
        }
    }

    int clamp(int size) {
        return Math.max(min, Math.min(max, size));
    }
}
