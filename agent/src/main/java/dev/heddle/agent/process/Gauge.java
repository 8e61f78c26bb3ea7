package dev.heddle.agent.process;

import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.process.ProcessTable.Row;
import dev.heddle.agent.tools.KernelFile;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Reads what one container uses. A cgroup's figures are exact, so they are taken where there is one. For one thread. */
final class Gauge {
    private static final long UNKNOWN = -1;

    private final Members members;
    private Set<Long> measuredBefore = Set.of();

    Gauge(Members members) {
        this.members = members;
    }

    ContainerProcess.Usage read(Supplier<ProcessTable> table, Set<Long> guestSessions) {
        Set<Row> rows = new HashSet<>(members.toMeasure(table));
        if (members.cgroup().isEmpty()) {
            guestSessions.forEach(session -> rows.addAll(table.get().treesOfSession(session)));
        }
        long resident = 0;
        long settled = 0;
        long highest = 0;
        long largestBytes = 0;
        String largest = "";
        for (Row row : rows) {
            String status = ProcessTable.proc(row.pid() + "/status");
            long bytes = KernelFile.number(status, "VmRSS:").orElse(0) << 10;
            resident += bytes;
            settled += measuredBefore.contains(row.pid()) ? bytes : 0;
            highest = Math.max(highest, KernelFile.number(status, "VmHWM:").orElse(0) << 10);
            if (bytes > largestBytes) {
                largestBytes = bytes;
                largest = row.name() + " (pid " + row.pid() + ")";
            }
        }
        measuredBefore = rows.stream().map(Row::pid).collect(toSet());
        Optional<Cgroup> cgroup = members.cgroup();
        OptionalLong exact = cgroup.map(Cgroup::memoryBytes).orElse(OptionalLong.empty());
        return new ContainerProcess.Usage(
                exact.orElse(resident),
                exact.orElse(settled),
                Math.max(highest, exact.orElse(settled)),
                rows.stream().mapToLong(Row::virtualBytes).sum(),
                cgroup.map(Cgroup::cpuMillis)
                        .orElse(OptionalLong.empty())
                        .orElseGet(() -> rows.stream().mapToLong(Row::cpuMillis).sum()),
                disk(rows),
                network(rows),
                largest);
    }

    /** From the processes, because version 1 of cgroups does not know whose a buffered write is. */
    private static ContainerProcess.Traffic disk(Set<Row> rows) {
        List<String> counts = rows.stream()
                .map(row -> ProcessTable.proc(row.pid() + "/io"))
                .filter(text -> !text.isEmpty())
                .toList();
        return counts.isEmpty()
                ? new ContainerProcess.Traffic(UNKNOWN, UNKNOWN)
                : new ContainerProcess.Traffic(
                        counts.stream()
                                .mapToLong(text ->
                                        KernelFile.number(text, "read_bytes:").orElse(0))
                                .sum(),
                        counts.stream()
                                .mapToLong(text ->
                                        KernelFile.number(text, "write_bytes:").orElse(0))
                                .sum());
    }

    /** The kernel counts by network, not by process, so only an image with a network of its own has a figure. */
    private ContainerProcess.Traffic network(Set<Row> rows) {
        Optional<Row> inside = members instanceof Members.OfImage
                ? rows.stream().filter(Row::hasItsOwnNetwork).findAny()
                : Optional.empty();
        if (inside.isEmpty()) {
            return new ContainerProcess.Traffic(UNKNOWN, UNKNOWN);
        }
        // After the name come eight figures of what was received, and eight of what was sent. Bytes are first in each.
        List<String[]> devices = ProcessTable.proc(inside.get().pid() + "/net/dev")
                .lines()
                .skip(2)
                .map(line -> line.strip().split("[:\\s]+", -1))
                .filter(fields -> !fields[0].equals("lo"))
                .toList();
        return new ContainerProcess.Traffic(
                devices.stream().mapToLong(fields -> Long.parseLong(fields[1])).sum(),
                devices.stream().mapToLong(fields -> Long.parseLong(fields[9])).sum());
    }
}
