package dev.heddle.autoscale.size;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * The recent runs of a recurring job, oldest first.
 *
 * @param type of its latest application, which tells the engine
 */
public record Job(JobKey key, String type, List<Run> runs) {
    /** Four weeks of a daily job. */
    public static final int MAX_RUNS = 28;

    /** Fewer say too little about how much a job varies. */
    private static final int RUNS_BEFORE_CHARGING = 3;

    /** Advice becomes a hard limit in the job's own settings, so it covers every recent peak with room to spare. */
    private static final double ADVICE_MARGIN = 1.1;

    private static final int RUNS_COVERED_BY_ADVICE = 14;
    private static final long ADVICE_STEP_MIB = 64;

    /** Adds a run, or replaces what was known of it. A job that fails again and again does not lose its whole runs by that. */
    public Job with(Run run, String newType) {
        List<Run> all = new ArrayList<>(without(run.application()).runs);
        if (all.size() >= MAX_RUNS) {
            List<Run> partial = all.stream().filter(each -> !each.whole()).toList();
            all.remove(partial.size() > MAX_RUNS / 4 ? partial.get(0) : all.get(0));
        }
        all.add(run);
        all.sort(Comparator.comparingLong(Run::startedMillis));
        return new Job(key, newType, List.copyOf(all));
    }

    public Job without(ApplicationKey application) {
        return new Job(
                key,
                type,
                runs.stream()
                        .filter(run -> !run.application().equals(application))
                        .toList());
    }

    /** The master first. */
    public List<Role> roles() {
        return runs.stream()
                .flatMap(run -> run.roles().stream())
                .map(RoleUse::role)
                .distinct()
                .sorted()
                .toList();
    }

    /** The runs by which a role is sized: the whole ones, and any other that needed more than all of them. With no whole one, all. */
    public List<Run> evidence(Role role) {
        List<Run> having = runs.stream().filter(run -> run.of(role).isPresent()).toList();
        ToLongFunction<Run> needed = run -> run.of(role).orElseThrow().neededMib();
        long highest =
                having.stream().filter(Run::whole).mapToLong(needed).max().orElse(-1);
        return having.stream()
                .filter(run -> run.whole() || needed.applyAsLong(run) > highest)
                .toList();
    }

    /** What to charge a run that starts now. */
    public Estimates estimates(long nowMillis) {
        Map<Role, Resources> byRole = new TreeMap<>();
        roles().stream()
                .filter(role -> evidence(role).stream().filter(Run::whole).count() >= RUNS_BEFORE_CHARGING)
                .forEach(role -> byRole.put(role, Charges.round(expected(role, nowMillis))));
        return new Estimates(Collections.unmodifiableMap(byRole));
    }

    /** What its owner should ask for, in whole cores. */
    public Resources advice(Role role, long nowMillis) {
        Resources expected = expected(role, nowMillis);
        List<RoleUse> uses = uses(role);
        long highest = uses.stream()
                .skip(Math.max(0, uses.size() - RUNS_COVERED_BY_ADVICE))
                .mapToLong(RoleUse::neededMib)
                .max()
                .orElse(0);
        double memory = Math.max((double) expected.memoryMib(), highest * ADVICE_MARGIN);
        return Resources.ofMibAndCores(
                (long) Math.ceil(memory / ADVICE_STEP_MIB) * ADVICE_STEP_MIB,
                Math.max(1, Math.round((double) expected.milliCores() / Resources.WHOLE)));
    }

    /** A container that is short of processor time only slows down, so cores need no margin. */
    private Resources expected(Role role, long nowMillis) {
        List<PeakForecast.Point> peaks = evidence(role).stream()
                .map(run -> PeakForecast.Point.of(
                        run.startedMillis() - nowMillis,
                        run.of(role).orElseThrow().neededMib()))
                .toList();
        long[] cores = uses(role).stream()
                .mapToLong(use -> use.milliCores().equals(Spread.UNKNOWN)
                        ? use.asked().milliCores()
                        : use.milliCores().p95())
                .sorted()
                .toArray();
        return Resources.of(PeakForecast.bound(peaks), cores[cores.length * 3 / 4]);
    }

    private List<RoleUse> uses(Role role) {
        return evidence(role).stream().flatMap(run -> run.of(role).stream()).toList();
    }
}
