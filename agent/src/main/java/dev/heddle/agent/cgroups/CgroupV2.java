package dev.heddle.agent.cgroups;

import dev.heddle.agent.tools.KernelFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The files of cgroup version 2. */
final class CgroupV2 extends Cgroup {
    CgroupV2(Map<Controller, Path> folders) {
        super(folders);
    }

    /** Weights end at 10,000, so the usual 100 for a core would make all containers of over 100 cores alike. */
    @Override
    public void weighCores(int cores) throws IOException {
        write(Controller.CPU, "cpu.weight", Math.max(1, Math.min(10_000, 25L * cores)));
    }

    @Override
    public void capProcessors(double processors) throws IOException {
        write(Controller.CPU, "cpu.max", quotaMicros(processors) + " " + PERIOD_MICROS);
    }

    @Override
    public void limitMemory(long hardBytes, long softBytes, int swappiness) throws IOException {
        // The file is missing where the kernel counts no swap.
        if (swappiness == 0 && Files.exists(folder(Controller.MEMORY).resolve("memory.swap.max"))) {
            write(Controller.MEMORY, "memory.swap.max", 0);
        }
        write(Controller.MEMORY, "memory.low", softBytes);
        write(Controller.MEMORY, "memory.max", hardBytes);
    }

    @Override
    public void capDisk(String disk, long readBytesPerSecond, long writeBytesPerSecond) throws IOException {
        write(
                Controller.DISK,
                "io.max",
                "%s rbps=%s wbps=%s".formatted(disk, orMax(readBytesPerSecond), orMax(writeBytesPerSecond)));
    }

    private static String orMax(long limit) {
        return limit == 0 ? "max" : Long.toString(limit);
    }

    @Override
    public OptionalLong memoryBytes() {
        String stat = read(Controller.MEMORY, "memory.stat");
        return sum(KernelFile.number(stat, "anon "), KernelFile.number(stat, "shmem "));
    }

    @Override
    public boolean hasReachedItsMemoryLimit() {
        return KernelFile.number(read(Controller.MEMORY, "memory.events"), "oom ")
                        .orElse(0)
                > 0;
    }

    @Override
    public OptionalLong cpuMillis() {
        return divided(KernelFile.number(read(Controller.CPU_TIME, "cpu.stat"), "usage_usec "), 1000);
    }

    @Override
    public boolean hasLostAProcessForMemory() {
        return KernelFile.number(read(Controller.MEMORY, "memory.events"), "oom_kill ")
                        .orElse(0)
                > 0;
    }

    @Override
    List<String> diskWeightFiles() {
        return List.of("io.bfq.weight", "io.weight");
    }

    @Override
    public void uncapProcessors() throws IOException {
        if (KernelFile.number(read(Controller.CPU, "cpu.max"), "").isPresent()) {
            write(Controller.CPU, "cpu.max", "max");
        }
    }
}
