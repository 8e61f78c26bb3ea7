package dev.heddle.agent.meter;

import dev.heddle.agent.container.ContainerState;
import dev.heddle.agent.container.ContainerView;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.process.Machine;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.threads.Threads;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.usage.UsageReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Measures every running container at intervals, on a thread of its own, and applies the {@link MemoryPolicy}. */
public final class Meter implements AutoCloseable {
    /** Many tasks last only seconds, so a young container's peak is looked at between the rounds too. */
    private static final Duration GLANCE = Duration.ofMillis(250);

    private static final Duration YOUTH = Duration.ofSeconds(6);

    public record Load(long residentBytes, long virtualBytes, double cores) {}

    /** The use of all containers together, and of the whole machine. */
    public record Loads(Load containers, Load machine) {}

    private final MemoryPolicy policy;
    private final Supervisor supervisor;
    private final LongSupplier capacityBytes;
    private final Threads.Timer timer = new Threads.Timer("meter", 1);
    private final Map<ContainerId, Track> tracks = new LinkedHashMap<>();
    private boolean hasNews;
    private long endsSeen;
    private ProcessTable table = ProcessTable.EMPTY;
    private Machine machineBefore = Machine.read();
    private long nanosBefore = System.nanoTime();
    private long launchesSeen;
    private long youngUntilNanos = System.nanoTime();
    private volatile Loads loads = new Loads(new Load(0, 0, 0), load(machineBefore, 0));

    public Meter(MemoryPolicy policy, Duration interval, Supervisor supervisor, LongSupplier capacityBytes) {
        this.policy = policy;
        this.supervisor = supervisor;
        this.capacityBytes = capacityBytes;
        timer.every(interval, this::round);
        timer.every(GLANCE, this::glance);
    }

    public Loads loads() {
        return loads;
    }

    /** Nothing if there has been no round and no end since the last call. Each end is given once. */
    public synchronized Optional<List<UsageReport.Reading>> takeNews() {
        long ends = supervisor.ends();
        if (!hasNews && ends == endsSeen) {
            return Optional.empty();
        }
        endsSeen = ends;
        hasNews = false;
        List<UsageReport.Reading> readings = new ArrayList<>();
        for (Iterator<Track> each = tracks.values().iterator();
                each.hasNext() && readings.size() < UsageReport.MAX_READINGS; ) {
            Track track = each.next();
            Optional<ContainerView> container = supervisor.container(track.grant.id());
            container.ifPresent(known -> readings.add(track.reading(known.ending())));
            if (container.filter(known -> known.ending().isEmpty()).isEmpty()) {
                each.remove();
            }
        }
        return Optional.of(readings);
    }

    /** A container that is not named is charged in full. */
    public synchronized void charge(Map<ContainerKey, Resources> charges) {
        tracks.values().forEach(track -> track.charge(charges.get(track.grant.key())));
    }

    private void glance() {
        long now = System.nanoTime();
        long launches = supervisor.launches();
        if (launches != launchesSeen) {
            launchesSeen = launches;
            youngUntilNanos = now + YOUTH.toNanos();
        }
        if (now - youngUntilNanos > 0) {
            return;
        }
        Supplier<ProcessTable> extended = once(table::withNewcomers);
        for (ContainerView container : running()) {
            Track track = track(container);
            if (now - track.startedNanos < YOUTH.toNanos()) {
                ContainerProcess.Usage usage = container.process().orElseThrow().measure(extended);
                synchronized (this) {
                    track.glance(usage, System.nanoTime());
                }
            }
        }
    }

    private void round() {
        Supplier<ProcessTable> fresh = once(ProcessTable::read);
        List<Sample> samples = new ArrayList<>();
        long milliCores = 0;
        for (ContainerView container : running()) {
            ContainerProcess process = container.process().orElseThrow();
            ContainerProcess.Usage usage = process.measure(fresh);
            synchronized (this) {
                Track track = track(container);
                samples.add(track.read(usage, System.nanoTime()));
                milliCores += Math.max(0, track.use.milliCores());
                hasNews = true;
            }
            // The kernel kills one process, and the rest would limp on.
            process.cgroup()
                    .flatMap(cgroup -> KernelKill.of(container.grant(), cgroup, false))
                    .ifPresent(ending -> supervisor.stop(container.grant().id(), ending));
        }
        Machine machine = Machine.read();
        policy.victims(samples, capacityBytes.getAsLong(), machine).forEach(supervisor::stop);
        long nanos = System.nanoTime();
        loads = new Loads(
                new Load(
                        samples.stream()
                                .mapToLong(sample -> sample.usage().residentBytes())
                                .sum(),
                        samples.stream()
                                .mapToLong(sample -> sample.usage().virtualBytes())
                                .sum(),
                        milliCores / 1e3),
                load(machine, (machine.busyMillis() - machineBefore.busyMillis()) / ((nanos - nanosBefore) / 1e6)));
        machineBefore = machine;
        nanosBefore = nanos;
    }

    private List<ContainerView> running() {
        return supervisor.containers().stream()
                .filter(container -> container.state() == ContainerState.RUNNING)
                .toList();
    }

    private synchronized Track track(ContainerView container) {
        Track track = tracks.computeIfAbsent(container.grant().id(), id -> {
            hasNews = true;
            return new Track(container.grant());
        });
        track.grant = container.grant();
        return track;
    }

    /** All containers share one reading of the table, and those in cgroups need none. */
    private Supplier<ProcessTable> once(Supplier<ProcessTable> read) {
        ProcessTable stale = table;
        return () -> {
            if (table == stale) {
                table = read.get();
            }
            return table;
        };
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
