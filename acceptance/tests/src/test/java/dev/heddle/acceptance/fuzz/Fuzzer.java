package dev.heddle.acceptance.fuzz;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/** What Jazzer calls. An input's first byte chooses its target, so that one JVM serves them all. */
public final class Fuzzer {
    private static List<Target> targets;

    private Fuzzer() {}

    static List<Target> targets(Path folder, String names) throws IOException {
        return Stream.of(
                        new FileTargets(folder).all(),
                        new FleetTargets(folder).all(),
                        RecordTargets.all(folder),
                        RequestTargets.all(),
                        CallerTargets.all())
                .flatMap(List::stream)
                .filter(target -> target.name().matches(names))
                .toList();
    }

    public static void fuzzerInitialize(String[] names) throws IOException {
        LogManager.getLoggerRepository().setThreshold(Level.OFF);
        targets = targets(Path.of("."), names[0]);
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        if (input.length > 0) {
            targets.get(Byte.toUnsignedInt(input[0]) % targets.size())
                    .survive(Arrays.copyOfRange(input, 1, input.length));
        }
    }
}
