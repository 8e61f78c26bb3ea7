package dev.heddle.agent.cgroups;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.heddle.agent.tools.KernelFile;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** One control group: a folder for each controller, which in version 2 is the same for all. Any thread may call it. */
public abstract sealed class Cgroup permits CgroupV1, CgroupV2 {
    static final long PERIOD_MICROS = 100_000;

    private static final Duration REMOVAL_PATIENCE = Duration.ofSeconds(2);

    private final Map<Controller, Path> folders;
    private final List<Path> distinct;

    Cgroup(Map<Controller, Path> folders) {
        this.folders = new EnumMap<>(folders);
        distinct = this.folders.values().stream().distinct().toList();
    }

    /** Its share of the processors when they are all busy. */
    public abstract void weighCores(int cores) throws IOException;

    public abstract void capProcessors(double processors) throws IOException;

    /** Writes nothing unless there is a cap. */
    public abstract void uncapProcessors() throws IOException;

    /** Past {@code hardBytes} the kernel kills. Above {@code softBytes} it takes cached pages from here first. */
    public abstract void limitMemory(long hardBytes, long softBytes, int swappiness) throws IOException;

    /** The disk is {@code MAJOR:MINOR}. Zero is no limit. */
    public abstract void capDisk(String disk, long readBytesPerSecond, long writeBytesPerSecond) throws IOException;

    /** Without the page cache, which the kernel can take back. */
    public abstract OptionalLong memoryBytes();

    /** Cached pages may have been what reached it. */
    public abstract boolean hasReachedItsMemoryLimit();

    public abstract OptionalLong cpuMillis();

    /** Whether the kernel has killed one of its processes for memory. */
    public abstract boolean hasLostAProcessForMemory();

    abstract List<String> diskWeightFiles();

    public void limitProcesses(int count) throws IOException {
        write(Controller.PROCESSES, "pids.max", count);
    }

    /** So that a program that forks without end cannot outrun its killer. An image's engine, in this cgroup itself, still may fork. */
    public void forbidForks() {
        if (has(Controller.PROCESSES)) {
            List<Path> nested = beneath(folder(Controller.PROCESSES)).toList();
            for (Path folder : nested.isEmpty() ? List.of(folder(Controller.PROCESSES)) : nested) {
                try {
                    write(folder.resolve("pids.max"), 0);
                } catch (IOException gone) {
                    // Its last process has ended.
                }
            }
        }
    }

    /** Both are lists such as {@code 0-3,8}. */
    public void bind(String processors, String memoryNodes) throws IOException {
        narrow("cpuset.cpus", processors);
        narrow("cpuset.mems", memoryNodes);
    }

    /** In version 1 a child's set must be within its parent's at every moment. */
    private void narrow(String file, String members) throws IOException {
        if (beneath(folder(Controller.CPUSET)).findAny().isPresent()) {
            write(Controller.CPUSET, file, read(Controller.CPUSET, file).strip() + "," + members);
            writeBeneath(Controller.CPUSET, file, members);
        }
        write(Controller.CPUSET, file, members);
    }

    public void classifyPackets(int trafficClass) throws IOException {
        write(Controller.NETWORK_CLASS, "net_cls.classid", trafficClass);
    }

    /** Gives it the weight that every container has, so that one with many threads gets no more of a disk. */
    public void weighDisks() throws IOException {
        String file = diskWeightFiles().stream()
                .filter(name -> Files.exists(folder(Controller.DISK).resolve(name)))
                .findFirst()
                .orElseThrow(() -> new IOException(
                        "this kernel has no weights for disks, which need the BFQ scheduler or io.cost"));
        write(Controller.DISK, file, 500);
    }

    public boolean has(Controller controller) {
        return folders.containsKey(controller);
    }

    /** A process joins by writing its id to each of these. */
    public List<Path> doors() {
        return distinct.stream().map(folder -> folder.resolve("cgroup.procs")).toList();
    }

    /** The ids of the processes that have joined it. */
    public List<Long> processes() {
        return processesIn(distinct.get(0));
    }

    /** Those in the cgroups beneath it, where an image's engine puts them. */
    public List<Long> processesBeneath() {
        return beneath(distinct.get(0))
                .flatMap(folder -> processesIn(folder).stream())
                .toList();
    }

    /** Whether the process is beneath it in every hierarchy, and so under all of its limits. */
    public boolean holdsBeneath(long pid) {
        return distinct.stream()
                .allMatch(top ->
                        beneath(top).anyMatch(folder -> processesIn(folder).contains(pid)));
    }

    private static List<Long> processesIn(Path folder) {
        return KernelFile.read(folder + "/cgroup.procs")
                .lines()
                .map(Long::valueOf)
                .toList();
    }

    /** Deepest first. */
    static Stream<Path> beneath(Path folder) {
        return Stream.of(Objects.requireNonNullElse(folder.toFile().listFiles(File::isDirectory), new File[0]))
                .flatMap(child -> Stream.concat(beneath(child.toPath()), Stream.of(child.toPath())));
    }

    List<Path> folders() {
        return distinct;
    }

    /** A process that has just died may hold its cgroup for a moment. */
    static void remove(Path top) throws IOException {
        long deadline = System.nanoTime() + REMOVAL_PATIENCE.toNanos();
        for (Path folder : Stream.concat(beneath(top), Stream.of(top)).toList()) {
            while (!folder.toFile().delete() && Files.exists(folder)) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException(folder + " is still in use");
                }
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }
    }

    Path folder(Controller controller) {
        return requireNonNull(folders.get(controller));
    }

    String read(Controller controller, String file) {
        return has(controller) ? KernelFile.read(folder(controller) + "/" + file) : "";
    }

    void write(Controller controller, String file, Object value) throws IOException {
        if (!has(controller)) {
            throw new IOException("its cgroup was made without the %s controller".formatted(controller.inVersionOne));
        }
        write(folder(controller).resolve(file), value);
    }

    /** A cgroup that has gone meanwhile, with its last process, is passed over. */
    void writeBeneath(Controller controller, String file, Object value) throws IOException {
        for (Path nested : beneath(folder(controller)).toList()) {
            try {
                write(nested.resolve(file), value);
            } catch (IOException e) {
                if (Files.exists(nested.resolve(file))) {
                    throw e;
                }
            }
        }
    }

    static void write(Path file, Object value) throws IOException {
        try (FileOutputStream out = new FileOutputStream(file.toFile())) {
            out.write(value.toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new IOException("cannot write %s to %s (%s)".formatted(value, file, e.getMessage()), e);
        }
    }

    static long quotaMicros(double processors) {
        return Math.max(1000, Math.round(processors * PERIOD_MICROS));
    }

    static OptionalLong sum(OptionalLong one, OptionalLong other) {
        return one.isEmpty() ? one : OptionalLong.of(one.getAsLong() + other.orElse(0));
    }

    static OptionalLong divided(OptionalLong number, long by) {
        return number.isEmpty() ? number : OptionalLong.of(number.getAsLong() / by);
    }
}
