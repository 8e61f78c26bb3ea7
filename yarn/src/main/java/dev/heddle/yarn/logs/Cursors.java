package dev.heddle.yarn.logs;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** One container's cursors, as its files appear, are rotated, and move from its agent to the aggregated files. */
final class Cursors {
    /** A file that has stopped growing has the same name and length wherever it is. */
    private record Whole(String name, long length) {}

    private record Followed(String name, Cursor cursor) {}

    private final String container;
    private final Predicate<String> wantsFile;
    private final LogSink sink;
    private final Map<String, Followed> byIdentity = new HashMap<>();

    /** Those that the agent had last under each name, even if it has them no more. */
    private final Map<String, Cursor> byName = new HashMap<>();

    private final Set<Whole> goneFromAgent = new HashSet<>();
    private final Set<Whole> uploaded = new HashSet<>();

    Cursors(String container, Predicate<String> wantsFile, LogSink sink) {
        this.container = container;
        this.wantsFile = wantsFile;
        this.sink = sink;
    }

    /** The wanted files of a listing. The rest of one that was renamed comes first, and goes under its old name. */
    Map<AgentLogs.Listed, Cursor> onAgent(List<AgentLogs.Listed> listing, long tailBytes) {
        Map<AgentLogs.Listed, Cursor> cursors = new LinkedHashMap<>();
        for (AgentLogs.Listed file : listing) {
            Followed known = byIdentity.get(file.identity());
            // One that has shrunk was emptied, or is another file.
            if (known != null && known.cursor().position() <= file.size()) {
                cursors.put(file, known.cursor());
                byIdentity.remove(file.identity());
                byName.remove(known.name(), known.cursor());
            }
        }
        byIdentity
                .values()
                .forEach(gone ->
                        goneFromAgent.add(new Whole(gone.name(), gone.cursor().position())));
        byIdentity.clear();
        for (AgentLogs.Listed file : listing) {
            if (wantsFile.test(file.name()) && !cursors.containsKey(file)) {
                boolean isRead = uploaded.contains(new Whole(file.name(), file.size()));
                cursors.put(file, fresh(file.name(), file.size(), tailBytes).from(isRead ? file.size() : 0));
            }
        }
        cursors.forEach((file, cursor) -> {
            byIdentity.put(file.identity(), new Followed(file.name(), cursor.from(file.dropped())));
            byName.put(file.name(), cursor);
        });
        return cursors;
    }

    /** For an aggregated copy. Rolling uploads may hold several files of one name, each of which starts at 0. */
    Cursor inUpload(String name, long length, long tailBytes) {
        Whole whole = new Whole(name, length);
        uploaded.add(whole);
        Cursor begun = byName.get(name);
        boolean wasRead = goneFromAgent.remove(whole);
        if (begun != null && (wasRead ? begun.position() == length : begun.position() <= length)) {
            byName.remove(name);
            return begun;
        }
        return fresh(name, length, tailBytes).from(wasRead ? length : 0);
    }

    private Cursor fresh(String name, long length, long tailBytes) {
        return new Cursor(new LogFile(container, name), sink).fromLineAt(length - tailBytes);
    }
}
