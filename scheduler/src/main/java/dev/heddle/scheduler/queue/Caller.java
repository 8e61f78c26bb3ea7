package dev.heddle.scheduler.queue;

import java.util.List;

/**
 * Who asks.
 *
 * @param groups the primary group first
 * @param administrator whether every access list lets the caller through, as all do while access lists are off
 */
public record Caller(String user, List<String> groups, boolean administrator) {
    public Caller {
        groups = List.copyOf(groups);
    }
}
