package dev.heddle.cli.shell;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads options' values, so that a wrong one is refused as wrong usage before anything is done. */
public final class Converters {
    private Converters() {}

    /** A whole number from 1 to a limit. */
    public abstract static class Bounded implements ITypeConverter<Integer> {
        private final int most;

        protected Bounded(int most) {
            this.most = most;
        }

        @Override
        public Integer convert(String text) {
            long number = text.strip().matches("\\d{1,18}") ? Long.parseLong(text.strip()) : 0;
            if (number < 1 || number > most) {
                throw new TypeConversionException("'%s' is not a whole number from 1 to %d".formatted(text, most));
            }
            return (int) number;
        }
    }

    public static final class Positive extends Bounded {
        Positive() {
            super(Integer.MAX_VALUE);
        }
    }

    /** A size such as {@code 512m} or {@code 1.5g}, in megabytes, which is also the unit of a bare number. */
    public static final class Megabytes implements ITypeConverter<Long> {
        private static final Pattern SIZE =
                Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?) ?(?:([mgt])(?:i?b?))?", Pattern.CASE_INSENSITIVE);

        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text.strip());
            if (!size.matches() || Double.parseDouble(size.group(1)) == 0) {
                throw new TypeConversionException("'%s' is not a size such as 512m or 2g".formatted(text));
            }
            int power = size.group(2) == null ? 0 : "mgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
            return (long) Math.ceil(Double.parseDouble(size.group(1)) * Math.pow(1024, power));
        }
    }

    /** A time such as {@code 90s} or {@code 2h}. A bare number is seconds. */
    public static final class Time implements ITypeConverter<Duration> {
        private static final Pattern TIME = Pattern.compile("(\\d{1,9}) ?([smhd]?)", Pattern.CASE_INSENSITIVE);
        private static final Duration LONGEST = Duration.ofDays(365);

        @Override
        public Duration convert(String text) {
            Matcher time = TIME.matcher(text.strip());
            if (!time.matches()) {
                throw new TypeConversionException("'%s' is not a time such as 90s, 15m, 2h or 1d".formatted(text));
            }
            Duration value = Duration.of(
                    Long.parseLong(time.group(1)),
                    switch (time.group(2).toLowerCase(Locale.ROOT)) {
                        case "m" -> ChronoUnit.MINUTES;
                        case "h" -> ChronoUnit.HOURS;
                        case "d" -> ChronoUnit.DAYS;
                        default -> ChronoUnit.SECONDS;
                    });
            if (value.compareTo(LONGEST) > 0) {
                throw new TypeConversionException("'%s' is more than %d days".formatted(text, LONGEST.toDays()));
            }
            return value;
        }
    }
}
