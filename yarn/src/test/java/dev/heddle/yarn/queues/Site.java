package dev.heddle.yarn.queues;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** A configuration folder for a test. What a test writes starts on line 1, so that line numbers can be counted off. */
record Site(Path dir) {
    Site file(String name, String text) {
        try {
            Files.writeString(dir.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    Site fair(String body) {
        return file("fair-scheduler.xml", "<allocations>" + body + "</allocations>");
    }

    /** Lines of {@code key=value}, without the Capacity scheduler's prefix. */
    Site capacity(String lines) {
        return file("capacity-scheduler.xml", properties(CapacityFile.PREFIX, lines));
    }

    Site yarnSite(String lines) {
        return file("yarn-site.xml", properties("", lines));
    }

    static String properties(String prefix, String lines) {
        return lines.lines()
                .map(line -> line.split("=", 2))
                .map(pair ->
                        "<property><name>%s%s</name><value>%s</value></property>".formatted(prefix, pair[0], pair[1]))
                .collect(Collectors.joining("\n", "<configuration>", "</configuration>"));
    }

    CompiledQueues compile() {
        Settings settings = Settings.load(dir);
        return QueueSource.read(settings).compile(settings);
    }

    QueuePlan plan() {
        return compile().plan();
    }

    QueueSpec queue(String path) {
        return new QueueIndex(plan().root(), false).find(path).orElseThrow();
    }

    /** Each as {@code LINE: message}. */
    List<String> warnings() {
        return compile().warnings().stream().map(Site::describe).toList();
    }

    List<String> errors() {
        ConfigException refusal = catchThrowableOfType(ConfigException.class, this::compile);
        return refusal == null
                ? List.of()
                : refusal.problems().stream()
                        .filter(Problem::isError)
                        .map(Site::describe)
                        .toList();
    }

    /** Each rule as {@code [who] target[+] otherwise}, with the plus for one that may make its queue. */
    List<String> rules() {
        return plan().placement().stream()
                .map(rule -> (rule.names().isEmpty()
                                ? ""
                                : rule.subject()
                                        + rule.names().stream()
                                                .sorted()
                                                .toList()
                                                .toString() + " ")
                        + (rule.action().name().equals("PLACE")
                                ? rule.target() + (rule.create() ? "+ " : " ") + rule.otherwise()
                                : (rule.action() + " " + rule.target()).strip()))
                .toList();
    }

    private static String describe(Problem problem) {
        return problem.location().line() + ": " + problem.message().replace(CapacityFile.PREFIX, "");
    }
}
