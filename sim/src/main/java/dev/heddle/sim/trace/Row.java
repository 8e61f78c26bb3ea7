package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.yarn.config.Problem;
import java.util.Map;

/** One row of a {@link Sheet}. A value that cannot be read is refused with its line. */
public final class Row {
    private static final long MAX_SECONDS = 10_000_000_000L;

    private final Sheet sheet;
    private final Sheet.Line line;
    private final Map<String, Integer> places;

    Row(Sheet sheet, Sheet.Line line, Map<String, Integer> places) {
        this.sheet = sheet;
        this.line = line;
        this.places = places;
    }

    /** Empty if the cell is, or if there is no such column. */
    public String optionalText(String column) {
        int place = places.getOrDefault(column, Integer.MAX_VALUE);
        return place < line.cells().size() ? line.cells().get(place) : "";
    }

    public boolean has(String column) {
        return !optionalText(column).isEmpty();
    }

    public String text(String column) {
        if (!has(column)) {
            throw refusal(column + " is missing. Fill it in, or remove the row.");
        }
        return optionalText(column);
    }

    public double number(String column, long min, long max) {
        String text = text(column);
        boolean comma = sheet.hasDecimalComma();
        if (!Sheet.isNumeric(text)) {
            throw invalid(column, "not a number. Write it in digits, with no unit.");
        }
        if (text.indexOf(comma ? '.' : ',') >= 0
                || text.indexOf(comma ? ',' : '.') != text.lastIndexOf(comma ? ',' : '.')) {
            throw invalid(
                    column,
                    "its marks could mean thousands or decimals. Write numbers with no thousands mark, and all with a decimal point.");
        }
        double number = Double.parseDouble(text.replace(',', '.'));
        if (number < min || number > max) {
            throw invalid(column, "out of range. It must be from %d to %d.".formatted(min, max));
        }
        return number;
    }

    public long whole(String column, long min, long max) {
        double number = number(column, min, max);
        if (number != Math.rint(number)) {
            throw invalid(column, "not a whole number.");
        }
        return (long) number;
    }

    /** From a column of seconds. */
    long millis(String column) {
        return Math.round(1000 * number(column, 0, MAX_SECONDS));
    }

    /** From a column of cores or GPUs. */
    long thousandths(String column, long max) {
        return Math.round(Resources.WHOLE * number(column, 0, max));
    }

    /** A name that a spreadsheet may have taken for a number, and written as {@code 7.0}. */
    String id(String column) {
        return text(column).replaceFirst("^(\\d+)[.,]0+$", "$1");
    }

    public SimulationException invalid(String column, String why) {
        return refusal("%s is %s: %s".formatted(column, Problem.quote(optionalText(column)), why));
    }

    SimulationException refusal(String message) {
        return sheet.refusal(line, message);
    }
}
