package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the build has made, and how to start it. */
final class Checkout {
    static final Path ROOT = Path.of(System.getProperty("checkout")).normalize();
    static final Path LAUNCHER = ROOT.resolve("bin/heddle");
    static final Path INSTALLATION = ROOT.resolve("cli/target/heddle");
    static final String HADOOP_JARS = INSTALLATION.resolve("hadoop/*").toString();

    /** Tests are short and share few cores, so peers' JVMs skip the optimising compiler. */
    static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private Checkout() {}

    /** The folder of a peer's libraries. */
    static Path libraries(String peer) {
        return ROOT.resolve("acceptance").resolve(peer).resolve("target/dependency");
    }

    /** The jar of a peer's own program. */
    static Path jar(String peer) {
        return only(libraries(peer).getParent(), "heddle-acceptance-*.jar");
    }

    static Path only(Path folder, String glob) {
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> found = files.filter(file -> folder.getFileSystem()
                            .getPathMatcher("glob:" + glob)
                            .matches(file.getFileName()))
                    .toList();
            assertThat(found).as("%s in %s", glob, folder).hasSize(1);
            return found.get(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Object> java(Path scratch, List<?> classPath, Object... arguments) {
        List<Object> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java")));
        command.addAll(List.of(QUICK_JVM.split(" ")));
        command.addAll(List.of("-Djava.io.tmpdir=" + scratch, "-Duser.home=" + scratch));
        command.addAll(List.of("-cp", classPath.stream().map(Object::toString).collect(Collectors.joining(":"))));
        command.addAll(List.of(arguments));
        return command;
    }
}
