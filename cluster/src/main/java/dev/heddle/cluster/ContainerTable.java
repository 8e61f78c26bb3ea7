package dev.heddle.cluster;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ContainerState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One application's containers by id, from their grant until their master has heard of their end. It is an open-addressed
 * table with the hashes beside it. A {@code HashMap} would cost each grant an entry, and each look-up three cache misses more.
 */
final class ContainerTable {
    private static final int SMALLEST = 4;

    /** Zero marks a free slot. */
    private int[] hashes = new int[SMALLEST];

    private @Nullable Container[] slots = new Container[SMALLEST];
    private int size;

    @Nullable
    Container find(ContainerKey id) {
        int hash = hash(id);
        for (int slot = home(hash); hashes[slot] != 0; slot = after(slot)) {
            Container container = hashes[slot] == hash ? slots[slot] : null;
            if (container != null && container.info.id().equals(id)) {
                return container;
            }
        }
        return null;
    }

    void add(Container container) {
        if (2 * ++size > slots.length) {
            resize(2 * slots.length);
        }
        put(hash(container.info.id()), container);
    }

    /** Moves later members of the run back, so that no search ends early at the gap. */
    void remove(Container container) {
        int gap = home(hash(container.info.id()));
        while (slots[gap] != container) {
            if (hashes[gap] == 0) {
                throw new IllegalStateException(container.info.id() + " is forgotten twice");
            }
            gap = after(gap);
        }
        int mask = slots.length - 1;
        for (int slot = after(gap); hashes[slot] != 0; slot = after(slot)) {
            if (((slot - home(hashes[slot])) & mask) >= ((slot - gap) & mask)) {
                hashes[gap] = hashes[slot];
                slots[gap] = slots[slot];
                gap = slot;
            }
        }
        hashes[gap] = 0;
        slots[gap] = null;
        if (16 * --size < slots.length && slots.length > SMALLEST) {
            resize(slots.length / 2);
        }
    }

    /** Those that have not ended, as a copy. */
    List<Container> live() {
        List<Container> live = new ArrayList<>(size);
        for (Container container : slots) {
            if (container != null && container.state != ContainerState.ENDED) {
                live.add(container);
            }
        }
        return live;
    }

    private void put(int hash, @Nullable Container container) {
        int slot = home(hash);
        while (hashes[slot] != 0) {
            slot = after(slot);
        }
        hashes[slot] = hash;
        slots[slot] = container;
    }

    private void resize(int length) {
        int[] oldHashes = hashes;
        @Nullable Container[] oldSlots = slots;
        hashes = new int[length];
        slots = new Container[length];
        for (int slot = 0; slot < oldHashes.length; slot++) {
            if (oldHashes[slot] != 0) {
                put(oldHashes[slot], oldSlots[slot]);
            }
        }
    }

    private int home(int hash) {
        return hash & (slots.length - 1);
    }

    private int after(int slot) {
        return (slot + 1) & (slots.length - 1);
    }

    private static int hash(ContainerKey id) {
        return (int) (((id.number() ^ (long) id.attempt().number() << 24) * 0x9E3779B97F4A7C15L) >>> 32)
                | Integer.MIN_VALUE;
    }
}
