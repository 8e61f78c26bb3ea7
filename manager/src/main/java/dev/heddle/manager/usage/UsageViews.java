package dev.heddle.manager.usage;

import static java.util.stream.Collectors.joining;

import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.Size;
import dev.heddle.api.Usage;
import dev.heddle.autoscale.size.Job;
import dev.heddle.autoscale.size.JobKey;
import dev.heddle.autoscale.size.RoleUse;
import dev.heddle.autoscale.size.Run;
import dev.heddle.autoscale.size.Spread;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.published.Published;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Use and advice, as operators see them. The console's threads call it. */
public record UsageViews(Published published, Readings readings, Sizer sizer, Supplier<Tuning.Sizing> sizing) {
    private static final int NAMES_LISTED = 10;

    /** Every container counts in the totals, but only the applications and users that are shown get rows. */
    public Usage usage(
            @Nullable ApplicationKey only,
            int limit,
            Function<Resources, Size> view,
            Predicate<ApplicationStatus> showsApplication,
            Predicate<String> showsUser) {
        return new RollUp(published, view).of(readings, only, limit, showsApplication, showsUser);
    }

    /** The name is a job's tag, the name of any of its runs, or the id of one. */
    public Advice advice(String name, Predicate<String> users, Function<Resources, Size> view) {
        Job job = find(name, users);
        long now = System.currentTimeMillis();
        List<Role> tasks = job.roles().stream().filter(role -> !role.master()).toList();
        List<Role> sized = tasks.isEmpty() ? job.roles() : tasks;
        Resources size = sized.stream().map(role -> size(job, role, now)).reduce(Resources.NONE, Resources::max);
        return new Advice(
                size.memoryMib(),
                size.milliCores() / Resources.WHOLE,
                sized.stream().mapToInt(role -> job.evidence(role).size()).max().orElse(0),
                job.key().user(),
                job.key().name(),
                job.roles().stream()
                        .map(role -> kind(job, role, size(job, role, now), view))
                        .toList());
    }

    private static Resources size(Job job, Role role, long now) {
        return job.advice(role, now).max(Resources.of(Engine.of(job.type()).leastMb()));
    }

    private Job find(String name, Predicate<String> users) {
        List<Job> jobs = sizer.jobs().stream()
                .filter(job -> users.test(job.key().user()))
                .toList();
        Optional<ApplicationKey> id = ApplicationKey.parse(name);
        List<Job> found = Stream.<Predicate<Job>>of(
                        job -> id.isPresent()
                                && job.runs().stream()
                                        .anyMatch(run -> run.application().equals(id.get())),
                        job -> job.key().name().equalsIgnoreCase(name.strip()),
                        job -> job.key().name().equals(JobKey.pattern(name)),
                        job -> bare(job.key().name()).equals(bare(JobKey.pattern(name))))
                .map(matches -> jobs.stream().filter(matches).toList())
                .filter(matching -> !matching.isEmpty())
                .findFirst()
                .orElseThrow(() -> new ApiException(
                        ApiException.Code.NOT_FOUND,
                        "No run of a job named '%s' has been measured. Give a name or id from heddle apps. Only Heddle's agents measure."
                                .formatted(name)));
        if (found.size() > 1) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST,
                    "Several jobs match: %s. Name the user too, or give the id of a run."
                            .formatted(found.stream()
                                    .map(job -> "'%s' of %s"
                                            .formatted(
                                                    job.key().name(), job.key().user()))
                                    .sorted()
                                    .limit(NAMES_LISTED)
                                    .collect(joining(", "))));
        }
        return found.get(0);
    }

    /** So that {@code report} finds {@code report-#}. */
    private static String bare(String pattern) {
        return pattern.replaceAll("[-#_:/. ]", "");
    }

    private Advice.Kind kind(Job job, Role role, Resources advised, Function<Resources, Size> view) {
        Engine engine = Engine.of(job.type());
        List<Run> runs = job.evidence(role);
        Resources asked = runs.get(runs.size() - 1).of(role).orElseThrow().asked();
        return new Advice.Kind(
                engine.nameOf(role),
                view.apply(asked),
                view.apply(advised),
                asked.memoryMib() - granted(advised.memoryMib()),
                engine.settings(role, advised.memoryMib(), advised.milliCores() / Resources.WHOLE),
                runs.stream()
                        .map(run -> evidence(run, run.of(role).orElseThrow()))
                        .toList());
    }

    private long granted(long memoryMib) {
        Tuning.Sizing rules = sizing.get();
        long step = Math.max(1, rules.increment().memoryMib());
        return (Math.max(memoryMib, rules.minimum().memoryMib()) + step - 1) / step * step;
    }

    private static Advice.Evidence evidence(Run run, RoleUse use) {
        return new Advice.Evidence(
                run.application().toString(),
                run.startedMillis(),
                run.whole(),
                use.containers(),
                use.cutShort(),
                spread(use.memoryMib(), 1),
                use.milliCores().equals(Spread.UNKNOWN) ? null : spread(use.milliCores(), Resources.WHOLE));
    }

    private static Advice.Spread spread(Spread spread, long unit) {
        return new Advice.Spread(
                (double) spread.median() / unit, (double) spread.p95() / unit, (double) spread.peak() / unit);
    }
}
