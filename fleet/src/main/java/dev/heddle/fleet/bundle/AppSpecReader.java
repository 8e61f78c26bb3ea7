package dev.heddle.fleet.bundle;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.AppSpec.Event;
import dev.heddle.fleet.bundle.AppSpec.Existing;
import dev.heddle.fleet.bundle.AppSpec.Hook;
import dev.heddle.fleet.bundle.AppSpec.Mapping;
import dev.heddle.fleet.bundle.AppSpec.Permission;
import dev.heddle.fleet.config.YamlFile;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.Node;

/** Turns the YAML of an {@code appspec.yml} into records, refusing what a host would not honour. */
record AppSpecReader(YamlFile yaml, String name) {
    private static final int MAX_TIMEOUT_SECONDS = 3600;

    AppSpec read() {
        Map<String, Node> top =
                entries(yaml.top(), "version", "os", "files", "file_exists_behavior", "permissions", "hooks");
        requireText(top, "version", "0.0");
        requireText(top, "os", "linux");
        Map<Event, List<Hook>> hooks = new EnumMap<>(Event.class);
        Node section = top.get("hooks");
        if (section != null) {
            Map<String, Node> events = entries(
                    yaml.fields(section),
                    Stream.of(Event.values()).map(Event::title).toArray(String[]::new));
            for (Event event : Event.values()) {
                if (events.containsKey(event.title())) {
                    hooks.put(event, list(events.get(event.title()), this::hook));
                }
            }
        }
        return new AppSpec(
                list(top.get("files"), this::mapping),
                existing(top.get("file_exists_behavior")),
                list(top.get("permissions"), this::permission),
                hooks);
    }

    /** Many real files say {@code overwrite}. It is no part of the format, and has no effect. */
    private Mapping mapping(Node node) {
        Map<String, Node> entries = entries(yaml.fields(node), "source", "destination", "overwrite");
        return new Mapping(
                inside(required(node, entries, "source")),
                absolute(required(node, entries, "destination")),
                yaml.place(node));
    }

    private Existing existing(@Nullable Node node) {
        return node == null
                ? Existing.DISALLOW
                : Existing.valueOf(matching(node, "DISALLOW|OVERWRITE|RETAIN", "DISALLOW, OVERWRITE or RETAIN"));
    }

    private Permission permission(Node node) {
        Map<String, Node> entries =
                entries(yaml.fields(node), "object", "pattern", "except", "owner", "group", "mode", "type");
        Node pattern = entries.get("pattern");
        Node mode = entries.get("mode");
        List<String> types = list(entries.get("type"), type -> matching(type, "file|directory", "file or directory"));
        return new Permission(
                absolute(required(node, entries, "object")),
                pattern == null ? "**" : glob(pattern),
                list(entries.get("except"), this::glob),
                account(entries.get("owner")),
                account(entries.get("group")),
                mode == null ? null : Integer.valueOf(matching(mode, "[0-7]{1,4}", "an octal mode such as 644"), 8),
                types.isEmpty() || types.contains("file"),
                types.isEmpty() || types.contains("directory"),
                yaml.place(node));
    }

    private Hook hook(Node node) {
        Map<String, Node> entries = entries(yaml.fields(node), "location", "timeout", "runas");
        Node timeout = entries.get("timeout");
        String expected = "a number of seconds from 1 to " + MAX_TIMEOUT_SECONDS;
        int seconds =
                timeout == null ? MAX_TIMEOUT_SECONDS : Integer.parseInt(matching(timeout, "[1-9]\\d{0,8}", expected));
        if (timeout != null && seconds > MAX_TIMEOUT_SECONDS) {
            throw yaml.invalid(timeout, "expected %s, not %d.".formatted(expected, seconds));
        }
        return new Hook(
                inside(required(node, entries, "location")),
                Duration.ofSeconds(seconds),
                account(entries.get("runas")),
                yaml.place(node));
    }

    private Map<String, Node> entries(List<YamlFile.Field> fields, String... known) {
        Map<String, Node> entries = new HashMap<>();
        for (YamlFile.Field field : fields) {
            if (!List.of(known).contains(field.name())) {
                throw yaml.invalid(
                        field.key(),
                        "'%s' is not supported here. Use %s.".formatted(field.name(), String.join(", ", known)));
            }
            if (!YamlFile.isBlank(field.value())) {
                entries.put(field.name(), field.value());
            }
        }
        return entries;
    }

    private <T> List<T> list(@Nullable Node node, Function<Node, T> reader) {
        return node == null ? List.of() : yaml.items(node).stream().map(reader).toList();
    }

    private Node required(Node parent, Map<String, Node> entries, String key) {
        return Optional.ofNullable(entries.get(key))
                .orElseThrow(() -> yaml.invalid(parent, "this item has no %s.".formatted(key)));
    }

    private void requireText(Map<String, Node> top, String key, String only) {
        Node node = top.get(key);
        if (node == null) {
            throw new FleetException("%s: add the line '%s: %s'.".formatted(name, key, only));
        }
        matching(node, Pattern.quote(only), only);
    }

    private String matching(Node node, String regex, String expected) {
        String text = yaml.text(node);
        if (!text.matches(regex)) {
            throw yaml.invalid(node, "expected %s, not '%s'.".formatted(expected, text));
        }
        return text;
    }

    private @Nullable String account(@Nullable Node node) {
        return node == null ? null : matching(node, "\\w[\\w.-]{0,63}", "the name of an account");
    }

    private String glob(Node node) {
        try {
            FileSystems.getDefault().getPathMatcher("glob:" + yaml.text(node));
            return yaml.text(node);
        } catch (PatternSyntaxException e) {
            throw yaml.invalid(node, "this is not a pattern: %s.".formatted(e.getDescription()));
        }
    }

    private Path inside(Node node) {
        Path path = Path.of(StringUtils.stripStart(matching(node, "\\P{Cc}+", "a path"), "/"))
                .normalize();
        if (path.startsWith("..")) {
            throw yaml.invalid(node, "%s is outside the package.".formatted(yaml.text(node)));
        }
        return path;
    }

    private Path absolute(Node node) {
        return Path.of(matching(node, "/\\P{Cc}*", "an absolute path")).normalize();
    }
}
