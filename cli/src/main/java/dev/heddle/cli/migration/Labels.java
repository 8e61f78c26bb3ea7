package dev.heddle.cli.migration;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import dev.heddle.cli.shell.Failure;
import dev.heddle.yarn.config.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A cluster's labels, the nodes that carry them, and the attributes that operators have set, as they are kept in a file.
 *
 * @param version of the file's format
 */
public record Labels(int version, List<Label> labels, List<Carrier> nodes, List<Attribute> attributes) {
    static final int VERSION = 1;

    private static final int MAX_BYTES = 64 << 20;
    private static final Pattern HOST_OR_NODE = Pattern.compile("\\S+:[1-9]\\d{0,4}|[^\\s:]+");

    /** A partition. */
    public record Label(
            String name, @JsonProperty(required = true) boolean exclusive) {
        public Label {
            Objects.requireNonNull(name, "a label has no name");
        }
    }

    /** {@code node} is {@code host:port}, or a host for all of its nodes. */
    public record Carrier(String node, String label) {
        public Carrier {
            Objects.requireNonNull(label, "a node has no label");
            if (node == null || !HOST_OR_NODE.matcher(node).matches()) {
                throw new IllegalArgumentException("a node must be HOST or HOST:PORT");
            }
        }

        boolean isHost() {
            return !node.contains(":");
        }

        String host() {
            return isHost() ? node : node.substring(0, node.lastIndexOf(':'));
        }

        /** YARN's 0 stands for every node of a host. */
        int port() {
            return isHost() ? 0 : Integer.parseInt(node.substring(node.lastIndexOf(':') + 1));
        }
    }

    /** One attribute of one host. */
    public record Attribute(String host, String name, String value) {
        public Attribute {
            if (host == null || name == null || value == null) {
                throw new IllegalArgumentException("an attribute needs a host, a name and a value");
            }
        }
    }

    public Labels {
        labels = List.copyOf(Objects.requireNonNull(labels, "labels is missing"));
        nodes = List.copyOf(Objects.requireNonNull(nodes, "nodes is missing"));
        attributes = List.copyOf(Objects.requireNonNull(attributes, "attributes is missing"));
        List<String> names = labels.stream().map(Label::name).toList();
        for (Carrier carrier : nodes) {
            if (!names.contains(carrier.label())) {
                throw new IllegalArgumentException("%s has the label %s, which is not among the labels"
                        .formatted(carrier.node(), Problem.quote(carrier.label())));
            }
        }
    }

    /** Throws {@link Failure} unless the whole file is sound. */
    public static Labels read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw refusal(file, "this is a folder");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] text = in.readNBytes(MAX_BYTES + 1);
            if (text.length > MAX_BYTES) {
                throw refusal(file, "it has more than 64 MiB");
            }
            JsonNode json = Json.MAPPER.readTree(text);
            int version = json.path("version").asInt();
            if (version > VERSION) {
                throw new Failure(
                        "%s has format %d, and this Heddle reads up to %d. Import it with the version that wrote it."
                                .formatted(file, version, VERSION));
            }
            if (version < 1) {
                throw refusal(file, "it has no version");
            }
            return Json.MAPPER.treeToValue(json, Labels.class);
        } catch (JsonProcessingException e) {
            throw refusal(file, e.getCause() == null ? e.getOriginalMessage() : Failure.messageOf(e.getCause()));
        }
    }

    private static Failure refusal(Path file, String cause) {
        return new Failure(
                "%s cannot be imported: %s. Give a file that heddle labels export has written.".formatted(file, cause));
    }
}
