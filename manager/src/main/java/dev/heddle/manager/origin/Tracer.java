package dev.heddle.manager.origin;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Page;
import dev.heddle.api.Trace;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Origin;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.Position;
import dev.heddle.store.history.Search;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.wire.Limits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Leads from whatever a user has in hand to the jobs behind it. It waits for history, so it is for the console's threads. */
public record Tracer(Lookup lookup, Caller caller, Function<Entry.Application, ApplicationView> view) {
    private static final int MAX_JOBS = 1_000;
    private static final int MAX_CLUES = 16;
    private static final int MAX_SUBJECT_CHARS = 8_192;

    /** In an audit line this comes last, and what precedes it may name any other job's files. */
    private static final Pattern CALLER_CONTEXT = Pattern.compile("(?s).*\\bcallerContext=([^\\t\\n]*).*");

    private static final Pattern CLIENT_NAME = Pattern.compile("DFSClient_\\S+");

    public Trace trace(String subject) {
        String text = Limits.whole(subject, MAX_SUBJECT_CHARS, "subject").strip();
        Matcher context = CALLER_CONTEXT.matcher(text);
        List<String> clues = new ArrayList<>();
        if (context.matches()) {
            // A NameNode adds fields of its own, such as the client's address.
            clues.addAll(List.of(context.group(1).strip().split(",", -1)));
        }
        CLIENT_NAME.matcher(text).results().forEach(name -> clues.add(name.group()));
        if (clues.isEmpty() && text.contains("allowed=") && text.contains("cmd=")) {
            throw new ApiException(
                    ApiException.Code.NOT_FOUND,
                    "This audit line has no caller context, and nothing else in it says which job made the call. Set hadoop.caller.context.enabled to true on the NameNode and in jobs.");
        }
        RefusedException unknown = new RefusedException(
                RefusedException.Code.UNKNOWN_APPLICATION,
                "No job is known by %s. Give an application, a container, a query or a trace id, or a caller context or client name from HDFS's audit log. A client named NONMAPREDUCE names no job."
                        .formatted(Problem.quote(text)));
        for (String clue : (clues.isEmpty() ? List.of(text) : clues)
                .stream()
                        .map(String::strip)
                        .filter(each -> !each.isEmpty())
                        .limit(MAX_CLUES)
                        .toList()) {
            try {
                Trace trace = Clues.application(clue)
                        .map(id -> ofApplication(clue, id))
                        .orElseGet(() -> ofCause(clue));
                if (!trace.jobs().isEmpty()) {
                    return trace;
                }
            } catch (RefusedException e) {
                unknown = e;
            }
        }
        throw unknown;
    }

    private Trace ofApplication(String clue, ApplicationKey id) {
        Entry.Application root = Writer.await(lookup.application(id));
        Gatekeeper.viewable(caller, root, lookup.published().queues());
        Page<Entry.Application> descendants = causedBy(id.toString());
        return new Trace(
                clue,
                Clues.container(clue).map(ContainerKey::toString).orElse(null),
                List.of(branch(root, byParent(descendants.items(), id))),
                isCut(descendants));
    }

    private Trace ofCause(String clue) {
        String cause = Clues.trace(clue)
                .or(() -> Clues.hiveQuery(clue))
                .orElse(Origins.shortened(clue.replaceFirst("(?i)^(service|query)\\s*[=:]", "")));
        Page<Entry.Application> jobs = causedBy(cause);
        ApplicationKey top = new ApplicationKey(0, 0);
        Map<ApplicationKey, List<Entry.Application>> children = byParent(jobs.items(), top);
        return new Trace(cause, null, branches(top, children), isCut(jobs));
    }

    private Page<Entry.Application> causedBy(String cause) {
        return Writer.await(lookup.applications(Search.ALL.with(Facet.CAUSE, List.of(cause)), Position.TOP, MAX_JOBS));
    }

    private static boolean isCut(Page<Entry.Application> jobs) {
        return jobs.items().size() == MAX_JOBS || jobs.missing() != null;
    }

    /** A job goes under its parent if that is among them and is older, so claims cannot form a cycle. The rest go under the top, and those that the caller may not view nowhere. */
    private Map<ApplicationKey, List<Entry.Application>> byParent(List<Entry.Application> jobs, ApplicationKey top) {
        Map<ApplicationKey, List<Entry.Application>> children = new HashMap<>();
        Map<ApplicationKey, Integer> depths = new HashMap<>();
        jobs.stream()
                .filter(job -> !job.status().id().equals(top)
                        && Gatekeeper.mayView(caller, job, lookup.published().queues()))
                .sorted(Comparator.comparing(job -> Position.of(job.status())))
                .forEach(job -> {
                    ApplicationKey parent = job.status()
                            .stored()
                            .submission()
                            .origin()
                            .parent()
                            .filter(id -> depths.getOrDefault(id, Origin.MAX_LINKS) < Origin.MAX_LINKS)
                            .orElse(top);
                    children.computeIfAbsent(parent, id -> new ArrayList<>()).add(job);
                    depths.put(job.status().id(), depths.getOrDefault(parent, 0) + 1);
                });
        return children;
    }

    private Trace.Branch branch(Entry.Application job, Map<ApplicationKey, List<Entry.Application>> children) {
        return new Trace.Branch(view.apply(job), branches(job.status().id(), children));
    }

    private List<Trace.Branch> branches(ApplicationKey parent, Map<ApplicationKey, List<Entry.Application>> children) {
        return children.getOrDefault(parent, List.of()).stream()
                .map(child -> branch(child, children))
                .toList();
    }
}
