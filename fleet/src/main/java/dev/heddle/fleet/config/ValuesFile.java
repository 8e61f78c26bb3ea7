package dev.heddle.fleet.config;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Reads one layer, joining nested keys with dots. */
public final class ValuesFile {
    private static final int MAX_KEYS = 10_000;
    private static final int MAX_KEY_LENGTH = 250;
    private static final int MAX_VALUE_LENGTH = 30_000;
    private static final Pattern KEY = Pattern.compile("[^\\p{Z}\\p{C}{}=]+");

    /** Under a key, YAML takes {@code heap:4G} and {@code heap = 4G} for that key's text. */
    private static final Pattern MISTYPED_ENTRY = Pattern.compile("(?s)\\w[\\w.-]*( ?=|:(?!//)|\uFF1A).*");

    private final YamlFile yaml;
    private final String name;
    private final SortedMap<String, Value> values = new TreeMap<>();
    private int visited;

    private ValuesFile(Path file, String name) {
        this.yaml = new YamlFile(file, name);
        this.name = name;
    }

    /**
     * A file that does not exist sets nothing.
     *
     * @param name what to call the file, in messages and as its values' origin
     */
    public static Values read(Path file, String name) {
        if (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
            return Values.NONE;
        }
        ValuesFile reader = new ValuesFile(file, name);
        reader.add("", reader.yaml.top());
        return new Values(reader.values);
    }

    private void add(String prefix, List<YamlFile.Field> fields) {
        for (YamlFile.Field field : fields) {
            String key = prefix + field.name();
            if (!KEY.matcher(field.name()).matches()) {
                throw yaml.invalid(
                        field.key(),
                        "'%s' is not a key. A key has no braces, no '=' and no spaces, not even no-break ones."
                                .formatted(field.name()));
            }
            if (key.length() > MAX_KEY_LENGTH || ++visited > MAX_KEYS) {
                throw yaml.invalid(
                        field.key(),
                        "a file may have %d keys, each of up to %d characters.".formatted(MAX_KEYS, MAX_KEY_LENGTH));
            }
            if (field.value() instanceof MappingNode) {
                add(key + ".", yaml.fields(field.value()));
                continue;
            }
            Value earlier = values.put(key, new Value(text(field), name, YamlFile.line(field.key())));
            if (earlier != null) {
                throw yaml.invalid(
                        field.key(), "%s is already set on line %d. Keep one of them.".formatted(key, earlier.line()));
            }
        }
    }

    private String text(YamlFile.Field field) {
        Node node = field.value();
        if (node instanceof ScalarNode scalar
                && scalar.isPlain()
                && YamlFile.line(node) > YamlFile.line(field.key())
                && MISTYPED_ENTRY.matcher(scalar.getValue()).matches()) {
            throw yaml.invalid(
                    node,
                    "write 'key: value', with a space after the colon. If this is the text of %s, quote it."
                            .formatted(field.name()));
        }
        StringJoiner text = new StringJoiner(",");
        for (Node item : node instanceof SequenceNode list ? list.getValue() : List.of(node)) {
            text.add(yaml.text(item));
            if (text.length() > MAX_VALUE_LENGTH) {
                throw yaml.invalid(
                        node,
                        "a value may have %d characters. Put large content in a file of the package."
                                .formatted(MAX_VALUE_LENGTH));
            }
        }

        return text.toString();
    }
}
