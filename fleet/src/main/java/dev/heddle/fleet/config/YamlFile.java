package dev.heddle.fleet.config;

import dev.heddle.fleet.FleetException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A YAML file as a tree of text with line numbers. Nothing is converted, so {@code no} and {@code 1.10} stay as typed. */
public final class YamlFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 20;

    /** An entry of a mapping. */
    public record Field(String name, Node key, Node value) {}

    private final String name;
    private final @Nullable Node root;

    /** Reads a file, which messages call by this name. */
    public YamlFile(Path file, String name) {
        this.name = name;
        String text = "";
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) > MAX_BYTES) {
                throw new FleetException("%s: is larger than %d bytes. Put large content in a file of the package."
                        .formatted(name, MAX_BYTES));
            }
            text = IOUtils.toString(new UnicodeReader(in));
            LoaderOptions options = new LoaderOptions();
            options.setNestingDepthLimit(MAX_DEPTH);
            options.setMaxAliasesForCollections(1_000);
            root = new Yaml(options).compose(new StringReader(text));
        } catch (CharacterCodingException e) {
            throw new FleetException(name + ": is not UTF-8 text. Save it as UTF-8.", e);
        } catch (IOException e) {
            throw new FleetException("%s: cannot be read (%s).".formatted(name, FleetException.describe(e)), e);
        } catch (MarkedYAMLException e) {
            String context = e.getContextMark() == null
                    ? ""
                    : " (%s, from line %d)"
                            .formatted(e.getContext(), e.getContextMark().getLine() + 1);
            if ("mapping values are not allowed here".equals(e.getProblem())) {
                context =
                        ". Here and on the line above, check the indentation, and that each key's colon has a plain space after it, not a no-break one. Quote a value that holds ': '.";
            }
            throw new FleetException(
                    "%s:%d: malformed YAML: %s%s"
                            .formatted(name, e.getProblemMark().getLine() + 1, e.getProblem(), context),
                    e);
        } catch (ReaderException e) {
            long line = 1
                    + text.codePoints()
                            .limit(e.getPosition())
                            .filter(c -> c == '\n')
                            .count();
            throw new FleetException(
                    "%s:%d: malformed YAML: the character U+%04X is not allowed. Remove it, and save the file as UTF-8."
                            .formatted(name, line, e.getCodePoint()),
                    e);
        } catch (NumberFormatException e) {
            throw new FleetException(
                    name + ": malformed YAML: a \\U escape is too large. For a backslash, use single quotes.", e);
        } catch (YAMLException e) {
            throw new FleetException("%s: malformed YAML: %s".formatted(name, e.getMessage()), e);
        }
    }

    /** The entries at the top of the file; none if it is empty. */
    public List<Field> top() {
        return root == null ? List.of() : fields(root);
    }

    /** The entries of a mapping, with those that {@code <<} merges into it; none if nothing was typed. */
    public List<Field> fields(Node node) {
        return List.copyOf(fields(node, new IdentityHashMap<>(), 0).values());
    }

    private Map<String, Field> fields(Node node, IdentityHashMap<Node, Map<String, Field>> seen, int depth) {
        if (isBlank(node)) {
            return Map.of();
        }
        if (!(node instanceof MappingNode mapping)) {
            throw invalid(node, "expected lines of the form 'key: value', with a space after the colon.");
        }
        if (depth > MAX_DEPTH) {
            throw invalid(node, "merges are nested more than %d deep, or refer to themselves.".formatted(MAX_DEPTH));
        }
        Map<String, Field> known = seen.get(node);
        if (known != null) {
            return known;
        }
        Map<String, Field> own = new LinkedHashMap<>();
        Map<String, Field> merged = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            Node value = tuple.getValueNode();
            if (tuple.getKeyNode().getTag().equals(Tag.MERGE)) {
                for (Node source : value instanceof SequenceNode list ? list.getValue() : List.of(value)) {
                    fields(source, seen, depth + 1).forEach(merged::putIfAbsent);
                }
                continue;
            }
            if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
                throw invalid(tuple.getKeyNode(), "a key must be text. Quote a value that starts with a brace.");
            }
            Field earlier = own.put(key.getValue(), new Field(key.getValue(), key, value));
            if (earlier != null) {
                throw invalid(
                        key,
                        "%s is already set on line %d. Keep one of them."
                                .formatted(key.getValue(), line(earlier.key())));
            }
        }
        merged.putAll(own);
        seen.put(node, merged);
        return merged;
    }

    /** The items of a list; none if nothing was typed. */
    public List<Node> items(Node node) {
        if (isBlank(node)) {
            return List.of();
        }
        if (!(node instanceof SequenceNode list)) {
            throw invalid(node, "expected a list, each item starting with '- '.");
        }
        return list.getValue();
    }

    public String text(Node node) {
        if (!(node instanceof ScalarNode scalar)) {
            throw invalid(node, "expected a single value here, not a list or a mapping.");
        }
        if (!scalar.getTag().startsWith(Tag.PREFIX)) {
            throw invalid(
                    node,
                    "the tag %s is not supported. Quote a value that starts with '!'.".formatted(scalar.getTag()));
        }
        if (scalar.getValue().codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
            throw invalid(
                    node,
                    "an escape here stands for U+0000 or half of a character, which no file or variable can hold.");
        }
        return scalar.getValue();
    }

    public static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    public String place(Node node) {
        return name + ":" + line(node);
    }

    public FleetException invalid(Node node, String problem) {
        return new FleetException(place(node) + ": " + problem);
    }

    public static boolean isBlank(Node node) {
        return node.getTag().equals(Tag.NULL);
    }
}
