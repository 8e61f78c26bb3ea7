package dev.heddle.manager.operators;

import static java.util.stream.Collectors.joining;

import dev.heddle.api.ApiException;
import dev.heddle.api.Management;
import dev.heddle.api.QueueDraft;
import dev.heddle.manager.queues.QueueFile;
import dev.heddle.manager.queues.QueueKeeper;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.QueueSource;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.conf.Configuration;

/** Queue files, between the manager's form and the two in which operators edit them: as text, and as the Capacity scheduler's keys. */
final class QueueDrafts {
    private static final String CAPACITY_KEYS = "yarn.scheduler.capacity.";

    private static final String FIRST_FAIR_FILE = """
            <?xml version="1.0"?>
            <allocations>
              <queue name="default"/>
            </allocations>
            """;

    private QueueDrafts() {}

    static QueueSource source(QueueDraft draft) {
        return new QueueSource(
                QueueSource.Kind.valueOf(draft.kind().name()), draft.file(), draft.text(), draft.includes());
    }

    /** A site with no file gets one to start from. */
    static Management.QueuesInForce inForce(QueueFile file) {
        QueueSource source = file.source();
        boolean capacity = source.kind() == QueueSource.Kind.CAPACITY;
        String blank = capacity ? "<configuration>\n</configuration>\n" : FIRST_FAIR_FILE;
        return new Management.QueuesInForce(
                new QueueDraft(
                        capacity ? QueueDraft.Kind.CAPACITY : QueueDraft.Kind.FAIR,
                        source.kind() == QueueSource.Kind.DEFAULT ? QueueSource.FAIR_FILE : source.file(),
                        source.text().isEmpty() ? blank : source.text(),
                        source.includes()),
                file.importedMillis(),
                !file.editedFrom().isEmpty());
    }

    static SortedMap<String, String> capacitySettings(QueueKeeper queues) {
        QueueSource source = queues.inForce().source();
        if (source.kind() != QueueSource.Kind.CAPACITY) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST,
                    "This route is for the Capacity scheduler's keys, and this cluster has none. Edit its queues in the console.");
        }
        Settings settings = source.over(queues.site());
        Configuration values = settings.hadoop();
        SortedMap<String, String> keys = new TreeMap<>();
        settings.keysUnder(CAPACITY_KEYS).forEach(key -> keys.put(key, values.getRaw(key)));
        return keys;
    }

    static QueueDraft ofCapacitySettings(Map<String, String> settings, String file) {
        String properties = new TreeMap<>(settings)
                .entrySet().stream()
                        .map(each -> "  <property><name>%s</name><value>%s</value></property>\n"
                                .formatted(
                                        StringEscapeUtils.escapeXml10(each.getKey()),
                                        StringEscapeUtils.escapeXml10(each.getValue())))
                        .collect(joining());
        return new QueueDraft(
                QueueDraft.Kind.CAPACITY, file, "<configuration>\n" + properties + "</configuration>\n", Map.of());
    }
}
