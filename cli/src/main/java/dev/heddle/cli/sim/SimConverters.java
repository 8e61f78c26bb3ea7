package dev.heddle.cli.sim;

import dev.heddle.cli.shell.Converters;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.swarm.Lifetime;
import dev.heddle.sim.swarm.Load;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of the simulators' options. */
final class SimConverters {
    private SimConverters() {}

    static final class Nodes extends Converters.Bounded {
        Nodes() {
            super(Load.MAX_NODES);
        }
    }

    /** For counts of applications, queues and the like. */
    static final class Many extends Converters.Bounded {
        Many() {
            super(Load.MAX_APPLICATIONS);
        }
    }

    /** Memory, cores and perhaps GPUs, such as {@code 64g,16} or {@code 512g,96,8}. */
    static final class Size implements ITypeConverter<Resources> {
        private static final Pattern SIZE = Pattern.compile("([^,]+),\\s*([1-9]\\d{0,4})(?:\\s*,\\s*(\\d{1,3}))?");
        private static final long MAX_MIB = 1L << 30;

        @Override
        public Resources convert(String text) {
            Matcher size = SIZE.matcher(text.strip());
            long memoryMib = size.matches() ? new Converters.Megabytes().convert(size.group(1)) : 0;
            if (memoryMib == 0 || memoryMib > MAX_MIB) {
                throw new TypeConversionException("'%s' is not memory and cores, such as 64g,16".formatted(text));
            }
            long gpus = size.group(3) == null ? 0 : Long.parseLong(size.group(3));
            return Resources.of(memoryMib, Long.parseLong(size.group(2)) * Resources.WHOLE, gpus * Resources.WHOLE);
        }
    }

    /** {@code 250}, {@code 125-375} or {@code forever}. */
    static final class LifetimeMillis implements ITypeConverter<Lifetime> {
        private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

        @Override
        public Lifetime convert(String text) {
            if (text.equals("forever")) {
                return Lifetime.FOREVER;
            }
            Matcher range = RANGE.matcher(text.strip());
            if (!range.matches()) {
                throw new TypeConversionException(
                        "'%s' is not milliseconds such as 250 or 125-375, or forever".formatted(text));
            }
            long first = Long.parseLong(range.group(1));
            long second = range.group(2) == null ? first : Long.parseLong(range.group(2));
            return new Lifetime(Duration.ofMillis(Math.min(first, second)), Duration.ofMillis(Math.max(first, second)));
        }
    }
}
