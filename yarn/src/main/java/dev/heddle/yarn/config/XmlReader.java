package dev.heddle.yarn.config;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Builds the element tree of one file and the files that it includes. Hadoop's own readers forget line numbers and
 * follow URLs; this one keeps the first and opens nothing but what {@code files} gives it. One instance reads one file.
 */
public final class XmlReader {
    private static final int MAX_DEPTH = 200;
    private static final int MAX_ELEMENTS = 1_000_000;
    private static final int MAX_INCLUDES = 1_000;
    private static final int MAX_ENTITY_USES = 10_000;
    private static final Pattern LATE_DECLARATION = Pattern.compile("\\s+(<\\?xml\\s[^>]*>)");
    private static final Pattern URL = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*://.*");

    private final Function<Path, Optional<String>> files;
    private final XMLInputFactory factory = new WstxInputFactory();
    private final Deque<Path> open = new ArrayDeque<>();
    private int elements;
    private int includes;
    private long characters;

    private XmlReader(Function<Path, Optional<String>> files) {
        this.files = files;
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(WstxInputProperties.P_MAX_ENTITY_COUNT, MAX_ENTITY_USES);
        // Errors in text must come from next(), checked, and not later from getText().
        factory.setProperty("com.ctc.wstx.lazyParsing", false);
        // A DOCTYPE that names an outside DTD is harmless as long as nothing fetches it.
        factory.setXMLResolver((publicId, systemId, base, namespace) -> new StringReader(""));
    }

    /**
     * Parses {@code text}, putting the root of each included file in the place of its {@code <xi:include>}.
     *
     * @param files the text of an included file, or nothing if it does not exist
     * @throws ConfigException if the XML is malformed or over a limit
     */
    public static XmlElement parse(Path file, String text, Function<Path, Optional<String>> files) {
        return new XmlReader(files).document(file, text, 0);
    }

    private XmlElement document(Path file, String text, int depth) {
        if (text.isBlank()) {
            throw new ConfigException(Location.of(file), "the file is empty. Restore its content, or remove it.");
        }
        open.push(file.normalize());
        int lastLine = 1;
        try {
            XMLStreamReader in = factory.createXMLStreamReader(new StringReader(withDeclarationFirst(text)));
            while (in.next() != XMLStreamConstants.START_ELEMENT) {
                lastLine = in.getLocation().getLineNumber();
            }
            XmlElement root = element(in, file, depth);
            while (in.hasNext()) {
                in.next();
            }
            return root;
        } catch (XMLStreamException e) {
            throw malformed(e, new Location(file.toString(), lastLine));
        } finally {
            open.pop();
        }
    }

    /** Pasting often leaves blank lines above the declaration. Swapping the two keeps every later line's number. */
    private static String withDeclarationFirst(String text) {
        Matcher late = LATE_DECLARATION.matcher(text);
        return late.lookingAt() ? late.group(1) + text.substring(0, late.start(1)) + text.substring(late.end()) : text;
    }

    private XmlElement element(XMLStreamReader in, Path file, int depth) throws XMLStreamException {
        Location location = new Location(file.toString(), in.getLocation().getLineNumber());
        requireWithin(depth, MAX_DEPTH, "levels of nesting", location);
        requireWithin(++elements, MAX_ELEMENTS, "elements", location);
        String name = in.getLocalName();
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < in.getAttributeCount(); i++) {
            attributes.put(in.getAttributeLocalName(i), counted(in.getAttributeValue(i), location));
        }
        StringBuilder text = new StringBuilder();
        List<XmlElement> children = new ArrayList<>();
        while (next(in, location) != XMLStreamConstants.END_ELEMENT) {
            if (in.isStartElement()) {
                XmlElement child = element(in, file, depth + 1);
                children.addAll(child.name().equals("include") ? included(child, file, depth + 1) : List.of(child));
            } else if (in.isCharacters() || in.getEventType() == XMLStreamConstants.CDATA) {
                text.append(counted(in.getText(), location));
            }
        }
        return new XmlElement(
                name, Collections.unmodifiableMap(attributes), text.toString(), List.copyOf(children), location);
    }

    private static int next(XMLStreamReader in, Location within) {
        try {
            return in.next();
        } catch (XMLStreamException e) {
            throw malformed(e, within);
        }
    }

    private List<XmlElement> included(XmlElement include, Path from, int depth) {
        Location location = include.location();
        requireWithin(++includes, MAX_INCLUDES, "includes", location);
        String href = include.attribute("href")
                .orElseThrow(() -> new ConfigException(location, "the include names no file. Add href=\"FILE\"."));
        Path file = from.resolveSibling(localPath(href, location)).normalize();
        if (open.contains(file)) {
            throw new ConfigException(location, file + " includes itself. Remove one include of the circle.");
        }
        Optional<String> text = files.apply(file);
        if (text.isPresent()) {
            counted(text.get(), location);
            return List.of(document(file, text.get(), depth));
        }
        return include.child("fallback")
                .orElseThrow(() -> new ConfigException(
                        location,
                        "the included file %s does not exist. Create it, or add an <xi:fallback/>.".formatted(file)))
                .children();
    }

    private static Path localPath(String href, Location location) {
        try {
            if (href.startsWith("file:")) {
                return Path.of(URI.create(href));
            }
            if (!URL.matcher(href).matches()) {
                return Path.of(href);
            }
        } catch (IllegalArgumentException e) {
            throw new ConfigException(location, Problem.quote(href) + " is not a file name. Give the file's path.");
        }
        throw new ConfigException(
                location,
                "only local files can be included, not %s. Copy it beside this file.".formatted(Problem.quote(href)));
    }

    /** Entities and includes multiply text, so the size of the file alone does not bound it. */
    private String counted(String text, Location location) {
        characters += text.length();
        requireWithin(characters, 2 * TextFile.MAX_BYTES, "characters after entities and includes", location);
        return text;
    }

    private static void requireWithin(long count, int limit, String what, Location location) {
        if (count > limit) {
            throw new ConfigException(
                    location, "the file is over the limit of %d %s. Make it smaller.".formatted(limit, what));
        }
    }

    private static ConfigException malformed(XMLStreamException e, Location near) {
        int line = e.getLocation() == null ? near.line() : e.getLocation().getLineNumber();
        String cause =
                String.valueOf(e.getMessage()).lines().findFirst().orElse("").strip();
        String sentence = cause.endsWith(".") ? cause : cause + ".";
        String message = cause.contains("external entity")
                ? "external entities are not allowed. Write the text in place, or use <xi:include>."
                : "malformed XML: " + sentence + " " + remedy(cause);
        return new ConfigException(new Location(near.file(), line), message);
    }

    private static String remedy(String cause) {
        if (cause.contains("comment")) {
            return "A comment runs from <!-- to -->, and may hold neither -- nor another comment.";
        }
        if (cause.contains("EOF") || cause.contains("end of input")) {
            return "The file ends too soon: restore the rest, or close the open elements.";
        }
        if (cause.contains("entity") || cause.contains("missing name")) {
            return "Write & as &amp; in text.";
        }
        if (cause.contains("close tag")) {
            return "Close each element, innermost first, with the name that opened it.";
        }
        if (cause.contains("multiple roots") || cause.contains("prolog") || cause.contains("epilog")) {
            return "Keep everything inside one root element, with the <?xml ...?> line first.";
        }
        return "Mend the markup on this line; quotes must be straight, and < is written &lt; in text.";
    }
}
