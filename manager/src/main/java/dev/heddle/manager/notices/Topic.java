package dev.heddle.manager.notices;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of notice that a webhook can ask for. */
enum Topic {
    APPLICATION_FAILED,
    MEMORY_KILL,
    LONG_WAIT,
    HEAVY_PREEMPTION,
    STALLED_QUEUE,
    UNHEALTHY_NODE,
    MANY_NODES_SILENT,
    MANAGER_PAUSED;

    String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static List<String> codes() {
        return Stream.of(values()).map(Topic::code).toList();
    }
}
