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
        throttle("blkio.throttle.read_bps_device", disk + " " + readBytesPerSecond);
        throttle("blkio.throttle.write_bps_device", disk + " " + writeBytesPerSecond);
    }

    /** In this version a throttle does not reach the cgroups beneath. */
    private void throttle(String file, String limit) throws IOException {
        write(Controller.DISK, file, limit);
        writeBeneath(Controller.DISK, file, limit);
    }

    @Override
    public OptionalLong memoryBytes() {
        String stat = read(Controller.MEMORY, "memory.stat");
        return sum(KernelFile.number(stat, "total_rss "), KernelFile.number(stat, "total_shmem "));
    }

    @Override
    public boolean hasReachedItsMemoryLimit() {
        return KernelFile.number(read(Controller.MEMORY, "memory.failcnt"), "").orElse(0) > 0;
    }

    @Override
    public OptionalLong cpuMillis() {
        return divided(KernelFile.number(read(Controller.CPU_TIME, "cpuacct.usage"), ""), 1_000_000);
    }

    @Override
    public boolean hasLostAProcessForMemory() {
        // Only the victim's own cgroup counts it.
        // Listing a cgroup is slow, so that waits until the limit has been reached.
        return has(Controller.MEMORY)
                && (countsAKill(folder(Controller.MEMORY))
                        || (hasReachedItsMemoryLimit()
                                && beneath(folder(Controller.MEMORY)).anyMatch(CgroupV1::countsAKill)));
    }

    private static boolean countsAKill(Path folder) {
        return KernelFile.number(KernelFile.read(folder + "/memory.oom_control"), "oom_kill ")
                        .orElse(0)
                > 0;
    }

    @Override
    List<String> diskWeightFiles() {
        return List.of("blkio.bfq.weight", "blkio.weight");
    }

    @Override
    public void uncapProcessors() throws IOException {
        if (KernelFile.number(read(Controller.CPU, "cpu.cfs_quota_us"), "").isPresent()) {
            write(Controller.CPU, "cpu.cfs_quota_us", -1);
        }
    }
}
