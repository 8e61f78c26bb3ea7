package dev.heddle.fleet.bundle;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;

/**
 * A file of a package whose name ends in {@code .template}, and in which {@code {{key}}} stands for a value. A value is
 * escaped for the kind of file, or refused where it cannot be, and is never expanded again.
 *
 * @param name what to call it in messages; its ending tells the kind
 */
record Template(String name, String text) {
    static final String SUFFIX = ".template";

    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_FILLED_CHARS = 16 << 20;
    private static final Pattern PLACE = Pattern.compile("\\\\\\{\\{|\\{\\{(?: *+([^\\s{}]++) *+}})?");
    private static final Pattern WORD = Pattern.compile("-?[\\w/][\\w./+=-]*");

    static Template read(Path file, String name) throws IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw new FleetException("%s: a template may have %d bytes.".formatted(name, MAX_BYTES));
        }
        try {
            return new Template(name, Files.readString(file));
        } catch (CharacterCodingException e) {
            throw new FleetException(name + ": is not UTF-8 text. Save it as UTF-8.", e);
        }
    }

    String fill(Values values) {
        if (text.startsWith("#!") || isOfKind("sh", "bash", "env")) {
            throw new FleetException(
                    name
                            + ":1: a script cannot be a template, because a value could become code. Read values from its HEDDLE_VALUE_ variables.");
        }
        StringBuilder filled = new StringBuilder();
        Matcher place = PLACE.matcher(text);
        while (place.find()) {
            place.appendReplacement(filled, Matcher.quoteReplacement(replacement(place, values)));
            if (filled.length() > MAX_FILLED_CHARS) {
                throw invalid(place, "filled in, a template may have %d characters.".formatted(MAX_FILLED_CHARS));
            }
        }
        return place.appendTail(filled).toString();
    }

    private String replacement(Matcher place, Values values) {
        String key = place.group(1);
        if (key == null) {
            if (place.group().startsWith("\\")) {
                return "{{";
            }
            throw invalid(place, "expected {{key}}. For the braces themselves, write \\{{.");
        }
        if (key.endsWith(".*")) {
            return section(place, StringUtils.chop(key), values);
        }
        Value value = values.all().get(key);
        if (value == null) {
            throw invalid(place, "no layer sets %s. Set it in a %s.".formatted(key, Layers.FILE));
        }
        return escape(place, key, value);
    }

    /** Every value under a prefix, as Hadoop's or Java's properties. */
    private String section(Matcher place, String prefix, Values values) {
        if (!isOfKind("xml", "properties")) {
            throw invalid(place, "{{%s*}} works only in .xml and .properties files.".formatted(prefix));
        }
        StringJoiner lines = new StringJoiner("\n");
        values.all().forEach((key, value) -> {
            if (key.startsWith(prefix) && !value.value().isEmpty()) {
                String property = key.substring(prefix.length());
                lines.add(
                        isOfKind("xml")
                                ? "<property><name>%s</name><value>%s</value></property>"
                                        .formatted(StringEscapeUtils.escapeXml10(property), escape(place, key, value))
                                : property.replaceAll("[\\\\:#!]", "\\\\$0") + "=" + escape(place, key, value));
            }
        });
        return lines.toString();
    }

    private String escape(Matcher place, String key, Value value) {
        String raw = value.value();
        if (isOfKind("xml", "html")) {
            return StringEscapeUtils.escapeXml10(raw);
        }
        if (isOfKind("properties")) {
            return StringEscapeUtils.escapeJava(raw).replace("\\\"", "\"").replaceFirst("^ ", "\\\\ ");
        }
        if (isOfKind("json", "yaml", "yml", "toml")) {
            if (isInQuotes(place.start())) {
                return new String(JsonStringEncoder.getInstance().quoteAsString(raw));
            }
            if (!WORD.matcher(raw).matches()) {
                throw invalid(
                        place,
                        "%s, set at %s, is more than a word. Write \"{{%s}}\", in double quotes."
                                .formatted(key, value.place(), key));
            }
        } else if ((raw.contains("\n") || raw.contains("\r")) && !text.strip().equals(place.group())) {
            throw invalid(
                    place,
                    "%s, set at %s, has a line break, which would start a new setting here. Only a template that holds nothing else may take it."
                            .formatted(key, value.place()));
        }
        return raw;
    }

    private boolean isInQuotes(int position) {
        boolean inside = false;
        for (int i = text.lastIndexOf('\n', position) + 1; i < position; i += text.charAt(i) == '\\' ? 2 : 1) {
            inside ^= text.charAt(i) == '"';
        }
        return inside;
    }

    private boolean isOfKind(String... endings) {
        return Stream.of(endings).anyMatch(ending -> name.endsWith("." + ending + SUFFIX));
    }

    private FleetException invalid(Matcher place, String problem) {
        return new FleetException("%s:%d: %s"
                .formatted(name, 1 + StringUtils.countMatches(text.substring(0, place.start()), '\n'), problem));
    }
}
