package dev.heddle.sim.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.sim.SimulationException;
import dev.heddle.yarn.config.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A file of rows and columns, however a script or a spreadsheet saved it. */
public final class Sheet {
    public static final int MAX_BYTES = 128 << 20;
    public static final int MAX_ROWS = 1_000_000;

    /** Every table here has at least this many columns. A narrower row above the table is a title. */
    private static final int MIN_COLUMNS = 4;
    /** The comma comes late, because it may also be the decimal mark, and the bar later, because lists in a cell use it. */
    private static final String SEPARATORS = "\t;,| ";

    private static final int SAMPLED_LINES = 20;
    private static final Pattern TOTAL = Pattern.compile("(?i)((grand |sub)?totals?|sum):?");
    private static final Pattern NUMERIC = Pattern.compile("[-+]?[.,]?\\d[\\d.,]*([eE][-+]?\\d+)?");
    /** Not {@code 1,234}, where the comma may mark thousands. */
    private static final Pattern DECIMAL_COMMA = Pattern.compile("(?![1-9]\\d{0,2},\\d{3}$)\\d+,\\d+([eE][-+]?\\d+)?");

    record Line(long number, List<String> cells) {
        /** Without the empty cells at its end. */
        int width() {
            int width = cells.size();
            while (width > 0 && cells.get(width - 1).isEmpty()) {
                width--;
            }
            return width;
        }
    }

    private final Path file;
    private final @Nullable Line header;
    private final List<Line> body;
    private final boolean decimalComma;

    private Sheet(Path file, List<Line> lines) {
        this.file = file;
        List<Line> table = lines.stream()
                .dropWhile(line ->
                        line.width() < MIN_COLUMNS && line.cells().stream().noneMatch(Sheet::isNumeric))
                .toList();
        header = !table.isEmpty() && table.get(0).cells().stream().noneMatch(Sheet::isNumeric) ? table.get(0) : null;
        body = table.subList(header == null ? 0 : 1, table.size());
        if (body.isEmpty()) {
            throw new SimulationException(
                    file
                            + ": there are no rows of data. Check that it is the right file, with columns apart by commas, semicolons or tabs.");
        }
        decimalComma = body.stream()
                .flatMap(line -> line.cells().stream())
                .anyMatch(cell ->
                        cell.indexOf(',') > 0 && DECIMAL_COMMA.matcher(cell).matches());
    }

    public static Sheet read(Path file) throws IOException {
        String text = textOf(file);
        char separator = separatorOf(text);
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setCommentMarker('#')
                .setIgnoreSurroundingSpaces(true)
                .get();
        List<Line> lines = new ArrayList<>();
        try (CSVParser parser = CSVParser.parse(text, format)) {
            for (CSVRecord record : parser) {
                List<String> cells = record.stream()
                        .map(cell -> cell.replace('\u00A0', ' ').strip())
                        .filter(cell -> separator != ' ' || !cell.isEmpty())
                        .toList();
                Line line = new Line(parser.getCurrentLineNumber(), cells);
                if (line.width() > 0) {
                    lines.add(line);
                }
                if (lines.size() > MAX_ROWS) {
                    throw new SimulationException("%s: over the limit of %d rows. Split it.".formatted(file, MAX_ROWS));
                }
            }
        } catch (UncheckedIOException e) {
            throw new SimulationException(
                    "%s: %s. Check the quotation marks there."
                            .formatted(
                                    file, Objects.requireNonNull(e.getCause()).getMessage()),
                    e);
        }
        return new Sheet(file, lines);
    }

    /** The names in the header, in lower case and with underscores; none if there is no header. */
    List<String> names() {
        return header == null
                ? List.of()
                : header.cells().stream()
                        .map(name -> name.toLowerCase(Locale.ROOT).replaceAll("[\\s-]+", "_"))
                        .toList();
    }

    Line firstRow() {
        return body.get(0);
    }

    /** The rows, with columns found by their names in the header, or if there is none by their places. */
    public List<Row> rows(Layout layout) {
        if (header == null) {
            return rowsByPlace(layout);
        }
        List<String> names = names();
        Map<String, Integer> places = new HashMap<>();
        for (int place = 0; place < names.size(); place++) {
            String name = names.get(place);
            if (!name.isEmpty() && places.put(name, place) != null) {
                throw refusal(header, "there are two columns %s. Remove one.".formatted(Problem.quote(name)));
            }
            if (!name.isEmpty() && layout.closed() && !layout.columns().contains(name)) {
                throw refusal(header, "the column %s is unknown. %s".formatted(Problem.quote(name), layout.describe()));
            }
        }
        for (String column : layout.required()) {
            if (!places.containsKey(column)) {
                throw refusal(header, "there is no column %s. %s".formatted(column, layout.describe()));
            }
        }
        return bind(layout, places, names.size());
    }

    /** The rows, whatever a header calls their columns. */
    List<Row> rowsByPlace(Layout layout) {
        List<String> columns = layout.columns();
        return bind(
                layout,
                IntStream.range(0, columns.size()).boxed().collect(Collectors.toMap(columns::get, place -> place)),
                columns.size());
    }

    private List<Row> bind(Layout layout, Map<String, Integer> places, int width) {
        List<Row> rows = new ArrayList<>();
        for (Line line : body) {
            if (line.width() > width) {
                throw refusal(
                        line,
                        "there are %d columns, where %d are expected. %s"
                                .formatted(line.width(), width, layout.describe()));
            }
            if (line.number() == body.get(body.size() - 1).number()
                    && line.cells().stream().anyMatch(TOTAL.asMatchPredicate())) {
                throw refusal(line, "this looks like a row of totals. Remove it, or rename it if it is data.");
            }
            // Files that were joined end to end repeat their header.
            if (header == null || !line.cells().equals(header.cells())) {
                rows.add(new Row(this, line, places));
            }
        }
        return rows;
    }

    boolean hasDecimalComma() {
        return decimalComma;
    }

    SimulationException refusal(Line line, String message) {
        return new SimulationException("%s:%d: %s".formatted(file, line.number(), message));
    }

    static boolean isNumeric(String cell) {
        return NUMERIC.matcher(cell).matches();
    }

    private static String textOf(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new SimulationException(file + ": this is a folder. Name a file.");
        }
        try (InputStream raw = Files.newInputStream(file);
                BOMInputStream in = BOMInputStream.builder()
                        .setInputStream(raw)
                        .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                        .get()) {
            String charset = Objects.requireNonNullElse(in.getBOMCharsetName(), UTF_8.name());
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new SimulationException(
                        "%s: over the limit of %d MiB. Split it.".formatted(file, MAX_BYTES >> 20));
            }
            String text = new String(bytes, charset);
            if (text.indexOf('\0') >= 0) {
                throw new SimulationException(
                        file + ": this is not plain text. Unpack it, or save it as CSV in UTF-8.");
            }
            return text;
        }
    }

    /** The first that splits two of the sampled lines into columns, or one if there are at most two. */
    private static char separatorOf(String text) {
        List<String> sample = text.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .limit(SAMPLED_LINES)
                .toList();
        IntPredicate splits = separator -> 2
                        * sample.stream()
                                .filter(line ->
                                        line.chars().filter(c -> c == separator).count() >= MIN_COLUMNS - 1)
                                .count()
                >= Math.min(sample.size(), 4);
        return (char) SEPARATORS.chars().filter(splits).findFirst().orElse(',');
    }
}
