package dev.heddle.agent.process;

import dev.heddle.agent.tools.KernelFile;

/** The whole machine's memory and processor time at one moment. */
public record Machine(long totalBytes, long availableBytes, long busyMillis) {
    public static Machine read() {
        String memory = ProcessTable.proc("meminfo");
        // "cpu", then hundredths of a second in user, nice and system mode.
        String[] cpu = ProcessTable.proc("stat").split("\\s+", 5);
        return new Machine(
                KernelFile.number(memory, "MemTotal:").orElse(0) << 10,
                KernelFile.number(memory, "MemAvailable:").orElse(0) << 10,
                10 * (Long.parseLong(cpu[1]) + Long.parseLong(cpu[2]) + Long.parseLong(cpu[3])));
    }

    /** Changes each time that the machine starts. */
    public static String bootId() {
        return ProcessTable.proc("sys/kernel/random/boot_id").strip();
    }
}
