package dev.heddle.agent.memory;

import static java.util.stream.Collectors.toMap;

import dev.heddle.agent.container.ContainerState;
import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Ending;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.memory.MemoryPolicy.Sample;
import dev.heddle.agent.process.ContainerProcess.Usage;
import dev.heddle.agent.process.Machine;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.threads.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Measures every running container at intervals, on a thread of its own, and applies the {@link MemoryPolicy}. */
public final class MemoryWatch implements AutoCloseable {
    public record Load(long residentBytes, long virtualBytes, double cores) {}

    /** The use of all containers together, and of the whole machine. */
    public record Loads(Load containers, Load machine) {}

    private final MemoryPolicy policy;
    private final Supervisor supervisor;
    private final LongSupplier capacityBytes;
    private final Threads.Timer timer = new Threads.Timer("memory", 1);

    private Map<ContainerId, Sample> before = Map.of();
    private Machine machineBefore = Machine.read();
    private long nanosBefore = System.nanoTime();
    private volatile Loads loads = new Loads(new Load(0, 0, 0), load(machineBefore, 0));

    public MemoryWatch(MemoryPolicy policy, Duration interval, Supervisor supervisor, LongSupplier capacityBytes) {
        this.policy = policy;
        this.supervisor = supervisor;
        this.capacityBytes = capacityBytes;
        timer.every(interval, this::check);
    }

    public Loads loads() {
        return loads;
    }

    private void check() {
        List<Sample> samples = measure();
        Machine machine = Machine.read();
        for (Sample victim : policy.victims(samples, capacityBytes.getAsLong(), machine)) {
            supervisor.stop(victim.id(), new Ending(ContainerExitStatus.KILLED_EXCEEDED_PMEM, policy.explain(victim)));
        }

        long nanos = System.nanoTime();
        double millis = (nanos - nanosBefore) / 1e6;
        loads = new Loads(
                new Load(
                        sum(samples, sample -> sample.usage().residentBytes()),
                        sum(samples, sample -> sample.usage().virtualBytes()),
                        sum(samples, this::cpuMillisSinceLastTime) / millis),
                load(machine, (machine.busyMillis() - machineBefore.busyMillis()) / millis));
        before = samples.stream().collect(toMap(Sample::id, sample -> sample));
        machineBefore = machine;
        nanosBefore = nanos;
    }

    private List<Sample> measure() {
        List<ContainerView> running = supervisor.containers().stream()
                .filter(container -> container.state() == ContainerState.RUNNING)
                .toList();
        if (running.isEmpty()) {
            return List.of();
        }
        ProcessTable table = ProcessTable.read();
        return running.stream().map(container -> measure(container, table)).toList();
    }

    private Sample measure(ContainerView container, ProcessTable table) {
        Usage usage = container.process().orElseThrow().measure(table);
        Sample last = before.get(container.grant().id());
        long peak = Math.max(usage.residentBytes(), last == null ? 0 : last.peakBytes());
        return new Sample(container.grant().id(), container.grant().memoryBytes(), peak, usage);
    }

    private long cpuMillisSinceLastTime(Sample sample) {
        Sample last = before.get(sample.id());
        return last == null
                ? 0
                : Math.max(0, sample.usage().cpuMillis() - last.usage().cpuMillis());
    }

    private static long sum(List<Sample> samples, ToLongFunction<Sample> figure) {
        return samples.stream().mapToLong(figure).sum();
    }

    private static Load load(Machine machine, double cores) {
        long used = machine.totalBytes() - machine.availableBytes();
        return new Load(used, used, cores);
    }

    @Override
    public void close() {
        timer.close();
    }
}
