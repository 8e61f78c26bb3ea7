package dev.heddle.fleet.provider;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.repository.Document;
import dev.heddle.fleet.repository.WholeFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Machines as processes on this one. Each has a folder and a loopback address of its own, and outlives the command that made it.
 * A machine whose process has ended is lost, with everything that it started.
 *
 * @param folder holds a folder for each machine of the group
 * @param host the command that a machine runs, to which the options of {@code heddle fleet host} are added
 */
public record LocalProvider(Path folder, String ticket, List<String> host) implements Provider {
    private static final Logger LOG = LoggerFactory.getLogger(LocalProvider.class);
    private static final int MAX_LOCAL_MACHINES = 64;
    private static final Duration SHUTDOWN = Duration.ofSeconds(45);

    /** Every process of a machine inherits it. */
    private static final String MARK = "HEDDLE_LOCAL_MACHINE";

    /** A file's lock is held by the whole process, so its threads need another. */
    private static final Object THREADS = new Object();

    /** The start time tells the process from a later one with its number. */
    record Started(long pid, String startTime, String address, long atMillis) {}

    private interface Action<T> {
        T run() throws IOException;
    }

    @Override
    public List<Machine> list() {
        return Files.isDirectory(folder) ? locked(this::survey) : List.of();
    }

    @Override
    public void growTo(int size) {
        if (size > MAX_LOCAL_MACHINES) {
            throw FleetException.lasting("The local provider runs at most %d machines for a target, not %d."
                    .formatted(MAX_LOCAL_MACHINES, size));
        }
        locked(() -> {
            for (long count = survey().stream()
                            .filter(machine -> machine.state() != Machine.State.LEAVING)
                            .count();
                    count < size;
                    count++) {
                launch();
            }
            return size;
        });
    }

    @Override
    public void remove(String id) {
        if (list().stream().noneMatch(machine -> machine.id().equals(id))) {
            return;
        }
        Optional<Started> started = locked(() -> started(id));
        started.flatMap(process -> ProcessHandle.of(process.pid())).ifPresent(ProcessHandle::destroy);
        Instant deadline = Instant.now().plus(SHUTDOWN);
        while (started.filter(LocalProvider::isAlive).isPresent()
                && Instant.now().isBefore(deadline)) {
            LockSupport.parkNanos(20_000_000);
        }
        locked(() -> powerOff(id));
    }

    @Override
    public void keepAlive(String id) {}

    private List<Machine> survey() throws IOException {
        List<Machine> machines = new ArrayList<>();
        try (Stream<Path> children = Files.list(folder)) {
            for (String id : children.filter(Files::isDirectory)
                    .map(child -> child.getFileName().toString())
                    .filter(name -> name.matches("local-\\p{XDigit}{6}"))
                    .sorted()
                    .toList()) {
                Optional<Started> started = started(id);
                if (started.isEmpty()) {
                    LOG.warn("Machine {} has ended. Its log is {}", id, powerOff(id));
                } else {
                    Machine.State state = Files.exists(folder.resolve(id).resolve("leaving"))
                            ? Machine.State.LEAVING
                            : Machine.State.RUNNING;
                    machines.add(new Machine(
                            id,
                            started.get().address(),
                            state,
                            Instant.ofEpochMilli(started.get().atMillis()),
                            null));
                }
            }
        }
        return machines;
    }

    /** The id spells the address, so two machines of a group never share one. Those of two groups do about once in millions. */
    private void launch() throws IOException {
        int[] bytes = ThreadLocalRandom.current().ints(3, 2, 255).toArray();
        String id = "local-%02x%02x%02x".formatted(bytes[0], bytes[1], bytes[2]);
        String address = "127.%d.%d.%d".formatted(bytes[0], bytes[1], bytes[2]);
        Path machine = Files.createDirectory(folder.resolve(id)).toAbsolutePath();
        WholeFile.writePrivate(machine.resolve("ticket"), ticket);
        // It waits for a line. If this process died before the record was written, the machine
        // would otherwise take work unlisted, and be powered off with it.
        List<String> command = new ArrayList<>(List.of("setsid", "/bin/sh", "-c", "read go && exec \"$@\"", "machine"));
        command.addAll(host);
        command.addAll(List.of(
                "--ticket",
                machine + "/ticket",
                "--id",
                id,
                "--address",
                address,
                "--data",
                machine + "/data",
                "--root",
                machine + "/root"));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(machine.toFile())
                .redirectErrorStream(true)
                .redirectOutput(machine.resolve("host.log").toFile());
        builder.environment().put(MARK, id);
        Process process = builder.start();
        try (OutputStream go = process.getOutputStream()) {
            WholeFile.write(
                    machine.resolve("process"),
                    Document.write(new Started(
                            process.pid(), startTime(process.pid()).orElse(""), address, System.currentTimeMillis())));
            go.write('\n');
        }
    }

    /** Returns where the machine's log is kept, until the next machine ends. */
    private Path powerOff(String id) throws IOException {
        for (ProcessHandle process : ProcessHandle.allProcesses()
                .filter(each -> read(each.pid(), "environ")
                        .filter(text -> ("\0" + text).contains("\0" + MARK + "=" + id + "\0"))
                        .isPresent())
                .toList()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
        Path log = folder.resolve(id).resolve("host.log");
        Path kept = folder.resolve("last-host.log");
        if (Files.exists(log)) {
            Files.move(log, kept, StandardCopyOption.REPLACE_EXISTING);
        }
        FileUtils.deleteDirectory(folder.resolve(id).toFile());
        return kept;
    }

    /** Empty unless its process lives. */
    private Optional<Started> started(String id) throws IOException {
        Path file = folder.resolve(id).resolve("process");
        return Files.exists(file)
                ? Optional.of(Document.read(Files.readString(file), Started.class, file.toString()))
                        .filter(LocalProvider::isAlive)
                : Optional.empty();
    }

    private static boolean isAlive(Started process) {
        return startTime(process.pid()).filter(process.startTime()::equals).isPresent();
    }

    /** Empty also for a zombie, which {@link ProcessHandle} takes for alive. */
    private static Optional<String> startTime(long pid) {
        return read(pid, "stat")
                .map(stat -> StringUtils.split(StringUtils.substringAfterLast(stat, ')')))
                .filter(fields -> fields.length > 19 && !fields[0].equals("Z"))
                .map(fields -> fields[19]);
    }

    private static Optional<String> read(long pid, String file) {
        try {
            return Optional.of(
                    Files.readString(Path.of("/proc", Long.toString(pid), file), StandardCharsets.ISO_8859_1));
        } catch (IOException endedOrForeign) {
            return Optional.empty();
        }
    }

    private <T> T locked(Action<T> action) {
        synchronized (THREADS) {
            try (FileChannel lock = FileChannel.open(
                    Files.createDirectories(folder).resolve(".lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE)) {
                lock.lock();
                return action.run();
            } catch (IOException e) {
                throw new FleetException("The local provider failed: " + FleetException.describe(e), e);
            }
        }
    }
}
