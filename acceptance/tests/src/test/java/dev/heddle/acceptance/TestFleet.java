package dev.heddle.acceptance;

import dev.heddle.api.FleetView;
import dev.heddle.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A fleet on the local provider, driven through {@code bin/heddle}. Each service has one target. */
final class TestFleet implements AutoCloseable {
    private final Path folder;
    private final Deque<Program> programs = new ArrayDeque<>();
    private final Map<String, Object> environment = new HashMap<>();

    TestFleet(Path folder) throws IOException {
        this.folder = folder;
        environment.put("HADOOP_CONF_DIR", folder.resolve("conf"));
        write("fleet/values.yaml", "fleet.poll: 200ms\n");
    }

    static String target(String service) {
        return "home/test/" + service + "/one";
    }

    Path config() {
        return folder.resolve("fleet");
    }

    Path write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        return Files.writeString(folder.resolve(path), text);
    }

    void setValues(String service, String yaml) throws IOException {
        write("fleet/" + target(service) + "/values.yaml", yaml);
    }

    /** For later commands, and the machines that they start. */
    void setEnvironment(Map<String, ?> variables) {
        environment.putAll(variables);
    }

    void pack(Path source, String version, Object... options) throws IOException, InterruptedException {
        start(Stream.concat(Stream.of("package", source, "--version", version), Stream.of(options)))
                .succeeds();
    }

    /** Starts a command on a service's target. */
    Program start(String command, String service, Object... options) throws IOException {
        return start(Stream.concat(Stream.of(command, "--target", target(service)), Stream.of(options)));
    }

    FleetView.Target status(String service) throws IOException, InterruptedException {
        return Json.MAPPER
                .readValue(start("status", service, "--json").succeeds().out(), FleetView.class)
                .targets()
                .get(0);
    }

    Path machine(String service, String id) {
        return config().resolve(".fleet/machines").resolve(target(service)).resolve(id);
    }

    /** Machines outlive the commands that made them. */
    @Override
    public void close() {
        programs.forEach(Program::close);
        Program.killIn(work -> work.startsWith(config()));
    }

    private Program start(Stream<?> words) throws IOException {
        Object[] line = Stream.of(Stream.of("fleet"), words, Stream.of("--config", config()))
                .flatMap(part -> part)
                .toArray();
        programs.push(Program.heddle(folder, environment, line));
        return programs.peek();
    }
}
