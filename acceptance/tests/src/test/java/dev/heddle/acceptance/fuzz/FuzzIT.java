package dev.heddle.acceptance.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Bad input gives a message, never a crash or a hang. */
class FuzzIT {
    private static final long SEED = Long.getLong("fuzz.seed", 1);
    private static final long RUNS = Long.getLong("fuzz.runs", 20_000);
    private static final String NAMES = System.getProperty("fuzz.only", ".*");

    /** A seed that is refused leaves the fuzzer at the parser's door. */
    @Test
    void everySeedIsGoodInput(@TempDir Path folder) throws IOException {
        SoftAssertions all = new SoftAssertions();
        for (Target target : Fuzzer.targets(folder, ".*")) {
            assertThat(target.seeds()).isNotEmpty();
            for (byte[] seed : target.seeds()) {
                all.assertThatCode(() -> target.parser().read(seed))
                        .as("%s: %s", target, Target.text(seed))
                        .doesNotThrowAnyException();
            }
        }
        all.assertAll();
    }

    /** In a JVM of its own, which Jazzer instruments and ends. */
    @Test
    @Tag("slow")
    void noInputCrashesOrHangsAParser(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws Exception {
        writeSeeds(Fuzzer.targets(folder, NAMES), Files.createDirectory(folder.resolve("corpus")));
        Path log = folder.resolve("jazzer.log");
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        classPath(),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Fuzzer.class.getName(),
                        "--target_args=" + NAMES,
                        "--instrumentation_includes=dev.heddle.**",
                        "--custom_hook_includes=dev.heddle.**",
                        // Operators write regular expressions and name classes on purpose.
                        "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.RegexInjection"
                                + ":com.code_intelligence.jazzer.sanitizers.ReflectiveCall",
                        "-seed=" + SEED,
                        "-runs=" + RUNS,
                        "-timeout=60",
                        "-reload=0",
                        "corpus")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        // As bin/heddle does: in the C locale Java refuses every path that is not ASCII.
        command.environment().put("LC_ALL", "C.UTF-8");
        Process jazzer = command.start();
        try {
            int status = jazzer.waitFor();
            String output = Files.readString(log, ISO_8859_1);
            assertThat(status == 0 && output.contains("Done " + RUNS + " runs"))
                    .withFailMessage(
                            "Fuzzing failed with -Dfuzz.seed=%d. The input and the log are in %s.%n%s",
                            SEED, folder, output.substring(Math.max(0, output.length() - 12_000)))
                    .isTrue();
        } finally {
            jazzer.destroyForcibly();
        }
    }

    /** Jazzer reads every class in search of hooks, and AWS's many thousands would not fit in its heap. */
    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(":"))
                .filter(jar -> !jar.contains("/awssdk/"))
                .collect(Collectors.joining(":"));
    }

    private static void writeSeeds(List<Target> targets, Path corpus) throws IOException {
        for (int t = 0; t < targets.size(); t++) {
            List<byte[]> seeds = targets.get(t).seeds();
            for (int s = 0; s < seeds.size(); s++) {
                ByteBuffer input = ByteBuffer.allocate(1 + seeds.get(s).length)
                        .put((byte) t)
                        .put(seeds.get(s));
                Files.write(corpus.resolve(targets.get(t).name() + "-" + s), input.array());
            }
        }
    }
}
