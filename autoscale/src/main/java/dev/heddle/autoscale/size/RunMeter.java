package dev.heddle.autoscale.size;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Gathers the readings of one run's containers, and corrects its estimates as they come. For one thread at a time. */
public final class RunMeter {
    /** Tez has a priority for each vertex. Roles past this many are not followed, and are charged in full. */
    public static final int MAX_ROLES = 32;

    /** Above a peak that has passed its estimate, so that the next byte does not pass it again. */
    private static final double HEADROOM = 1.05;

    private final ApplicationKey application;
    private final long startedMillis;
    private final Estimates expected;
    private final boolean wasWhole;
    private final Map<Role, Track> tracks = new TreeMap<>();
    private long firstReadMillis;
    private long lastReadMillis;

    private static final class Track {
        final Histogram memory = new Histogram();
        final Histogram cores = new Histogram();
        Resources asked = Resources.NONE;
        int containers;
        int cutShort;
        long cutAtMib;
        Days days = Days.NONE;
        long hour;
        long hourMib;
        Histogram hourCores = new Histogram();

        Days daysSoFar() {
            return hourMib == 0
                    ? days
                    : days.with(
                            hour,
                            Resources.of(hourMib, Math.max(0, hourCores.spread().p95())));
        }

        void enter(long newHour) {
            if (newHour != hour) {
                days = daysSoFar();
                hour = newHour;
                hourMib = 0;
                hourCores = new Histogram();
            }
        }

        RoleUse use(Role role) {
            return new RoleUse(
                    role, asked, containers, cutShort, cutAtMib, memory.spread(), cores.spread(), daysSoFar());
        }
    }

    /** Takes up what {@code job} already holds of this run, as after a manager's restart. Its percentiles start afresh. */
    public RunMeter(Job job, ApplicationKey application, long startedMillis) {
        this.application = application;
        this.startedMillis = startedMillis;
        expected = job.without(application).estimates(startedMillis);
        Optional<Run> earlier = job.runs().stream()
                .filter(run -> run.application().equals(application))
                .findAny();
        wasWhole = earlier.filter(Run::whole).isPresent();
        earlier.ifPresent(run -> run.roles().forEach(this::resume));
    }

    private void resume(RoleUse use) {
        Track track = new Track();
        track.memory.notePeak(use.memoryMib().peak());
        if (!use.milliCores().equals(Spread.UNKNOWN)) {
            track.cores.add(use.milliCores().p95());
            track.cores.notePeak(use.milliCores().peak());
        }
        track.asked = use.asked();
        track.containers = use.containers();
        track.cutShort = use.cutShort();
        track.cutAtMib = use.cutAtMib();
        track.days = use.days();
        tracks.put(use.role(), track);
    }

    /** One reading of one running container. */
    public void read(Role role, Resources asked, Resources used, long peakMib, long nowMillis) {
        firstReadMillis = firstReadMillis == 0 ? nowMillis : firstReadMillis;
        lastReadMillis = nowMillis;
        track(role, asked, peakMib).ifPresent(track -> {
            track.memory.add(used.memoryMib());
            track.cores.add(used.milliCores());
            track.enter(nowMillis / Days.HOUR_MILLIS);
            track.hourMib = Math.max(track.hourMib, used.memoryMib());
            track.hourCores.add(used.milliCores());
        });
    }

    public void ended(Role role, Resources asked, long peakMib, boolean cutShort, long nowMillis) {
        track(role, asked, peakMib).ifPresent(track -> {
            track.containers++;
            if (cutShort) {
                track.cutShort++;
                track.cutAtMib = Math.max(track.cutAtMib, peakMib);
                track.enter(nowMillis / Days.HOUR_MILLIS);
                track.hourMib = Math.max(track.hourMib, track.use(role).neededMib());
            }
        });
    }

    private Optional<Track> track(Role role, Resources asked, long peakMib) {
        if (tracks.size() == MAX_ROLES && !tracks.containsKey(role)) {
            return Optional.empty();
        }
        Track track = tracks.computeIfAbsent(role, unseen -> new Track());
        track.asked = track.asked.max(asked);
        track.memory.notePeak(peakMib);
        return Optional.of(track);
    }

    /**
     * The run so far. It is whole if it has been read for an hour, as a job that never ends is.
     *
     * @param seenToSucceed whether it has been read from its start to a good end, which makes it whole too
     */
    public Run run(boolean seenToSucceed) {
        return new Run(
                application,
                startedMillis,
                seenToSucceed || wasWhole || lastReadMillis - firstReadMillis >= Days.HOUR_MILLIS,
                uses());
    }

    private List<RoleUse> uses() {
        return tracks.entrySet().stream()
                .map(entry -> entry.getValue().use(entry.getKey()))
                .toList();
    }

    /** What to charge now: by the time of day once a whole day has been seen, and until then by the earlier runs. */
    public Estimates estimates(long nowMillis) {
        Map<Role, Resources> byRole = new TreeMap<>(expected.byRole());
        for (RoleUse use : uses()) {
            Optional<Resources> byHour = use.days().need(nowMillis / Days.HOUR_MILLIS);
            Resources planned = byRole.get(use.role());
            if (byHour.isPresent()) {
                byRole.put(use.role(), Charges.round(byHour.get()));
            } else if (planned != null && use.neededMib() > planned.memoryMib()) {
                byRole.put(
                        use.role(),
                        Charges.round(planned.with(Resources.MEMORY, Math.round(use.neededMib() * HEADROOM))));
            }
        }
        return new Estimates(Collections.unmodifiableMap(byRole));
    }
}
