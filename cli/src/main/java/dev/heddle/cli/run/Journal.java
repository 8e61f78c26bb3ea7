package dev.heddle.cli.run;

import dev.heddle.yarn.logs.ContainerLogs;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * What the master tells its client. The master appends a line for each container that starts or ends to a log file,
 * which the client follows like any other, so neither needs a port of its own. An instance is the client's reading of it.
 */
final class Journal {
    static final String FILE = "containers";

    private static final Pattern LINE = Pattern.compile("(started|ended) (container_\\w+)(?: (\\S+))?");

    private final Map<String, ContainerLogs> started = new LinkedHashMap<>();
    private final Set<String> ended = new HashSet<>();

    static String started(Container container) {
        return "started " + container.getId() + " " + container.getNodeHttpAddress();
    }

    static String ended(ContainerId container) {
        return "ended " + container;
    }

    void read(String lines) {
        LINE.matcher(lines).results().forEach(line -> {
            if (line.group(1).equals("started")) {
                started.put(line.group(2), new ContainerLogs(line.group(2), line.group(3)));
            } else {
                ended.add(line.group(2));
            }
        });
    }

    Collection<ContainerLogs> containers() {
        return started.values();
    }

    boolean hasStarted(String container) {
        return started.containsKey(container);
    }

    boolean hasEnded(String container) {
        return ended.contains(container);
    }
}
