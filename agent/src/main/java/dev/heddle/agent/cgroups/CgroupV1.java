package dev.heddle.agent.cgroups;

import dev.heddle.agent.tools.KernelFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The files of cgroup version 1. */
final class CgroupV1 extends Cgroup {
    CgroupV1(Map<Controller, Path> folders) {
        super(folders);
    }

    @Override
    public void weighCores(int cores) throws IOException {
        write(Controller.CPU, "cpu.shares", Math.max(2, Math.min(262_144, 1024L * cores)));
    }

    @Override
    public void capProcessors(double processors) throws IOException {
        write(Controller.CPU, "cpu.cfs_period_us", PERIOD_MICROS);
        write(Controller.CPU, "cpu.cfs_quota_us", quotaMicros(processors));
    }

    @Override
    public void limitMemory(long hardBytes, long softBytes, int swappiness) throws IOException {
        write(Controller.MEMORY, "memory.swappiness", swappiness);
        write(Controller.MEMORY, "memory.soft_limit_in_bytes", softBytes);
        write(Controller.MEMORY, "memory.limit_in_bytes", hardBytes);
    }

    @Override
    public void capDisk(String disk, long readBytesPerSecond, long writeBytesPerSecond) throws IOException {
        write(Controller.DISK, "blkio.throttle.read_bps_device", disk + " " + readBytesPerSecond);
        write(Controller.DISK, "blkio.throttle.write_bps_device", disk + " " + writeBytesPerSecond);
    }

    @Override
    public OptionalLong memoryBytes() {
        String stat = read(Controller.MEMORY, "memory.stat");
        return sum(KernelFile.number(stat, "total_rss "), KernelFile.number(stat, "total_shmem "));
    }

    @Override
    public OptionalLong peakBytes() {
        return KernelFile.number(read(Controller.MEMORY, "memory.max_usage_in_bytes"), "");
    }

    @Override
    public OptionalLong cpuMillis() {
        return divided(KernelFile.number(read(Controller.CPU_TIME, "cpuacct.usage"), ""), 1_000_000);
    }

    @Override
    public boolean hasLostAProcessForMemory() {
        return KernelFile.number(read(Controller.MEMORY, "memory.oom_control"), "oom_kill ")
                        .orElse(0)
                > 0;
    }

    @Override
    List<String> diskWeightFiles() {
        return List.of("blkio.bfq.weight", "blkio.weight");
    }
}
