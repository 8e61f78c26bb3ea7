package dev.heddle.console.pages;

import dev.heddle.api.Size;

/** The resource by which a picture is drawn. */
public enum Measure {
    MEMORY,
    CORES;

    public double of(Size size) {
        return this == MEMORY ? size.memoryMb() : size.cores();
    }

    public String show(Size size) {
        return this == MEMORY ? Show.memory(of(size)) : Show.number(of(size));
    }
}
