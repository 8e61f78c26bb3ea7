package dev.heddle.scheduler.index;

import dev.heddle.scheduler.resource.Resources;

/** A container size that is in play. All asks of one size share it, and with it every search. */
public final class Shape {
    private final int number;
    private final Resources size;
    private final ShapeSet alone = new ShapeSet();
    int users;

    Shape(int number, Resources size) {
        this.number = number;
        this.size = size;
        alone.add(number);
    }

    public int number() {
        return number;
    }

    public Resources size() {
        return size;
    }

    /** The set of this shape only. */
    public ShapeSet alone() {
        return alone;
    }
}
