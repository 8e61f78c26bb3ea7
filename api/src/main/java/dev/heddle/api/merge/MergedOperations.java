package dev.heddle.api.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.AccessToken;
import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ClusterView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Demand;
import dev.heddle.api.Gap;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.QueueView;
import dev.heddle.api.Trace;
import dev.heddle.api.Usage;
import dev.heddle.api.Why;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Several clusters' {@link Operations} as one, for one request or command. Lists and totals are merged. What is about an application or
 * a node goes to the cluster that has it. For one thread.
 *
 * @param <C> how each cluster is called
 */
public class MergedOperations<C extends Operations> implements Operations {
    /** The type of the applications that stand in for another cluster's, under the same id, and hold what it has borrowed. */
    static final String LOAN = "heddle-loan";

    /** How long the others are waited for once one has an application. To take the first answer could kill another with that id. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final int MAX_LOANS = 10_000;
    private static final ApplicationFilter LOANS = ApplicationFilter.ofTypes(Set.of(LOAN));

    /**
     * Where an application runs.
     *
     * @param placement why it was put there; null if no router did that
     */
    public record Home(String cluster, @Nullable String placement) {}

    final Fan<C> fan;
    private final Function<String, Optional<Home>> stored;
    private final Map<String, Home> homes = new HashMap<>();

    /** @param stored an application's home, if that is on record. For any other, the clusters are asked. */
    public MergedOperations(Fan<C> fan, Function<String, Optional<Home>> stored) {
        this.fan = fan;
        this.stored = stored;
    }

    @Override
    public List<Gap> gaps() {
        return fan.gaps();
    }

    @Override
    public ClusterView cluster() {
        return Sums.cluster(fan.fromEach(Operations::cluster).values());
    }

    @Override
    public Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page) {
        Map<String, Page<ApplicationView>> pages = fan.fromEach(cluster -> cluster.applications(filter, page));
        boolean wantsLoans = filter.types().contains(LOAN);
        return interleave(
                pages,
                (application, cluster) -> application.in(cluster, null),
                application -> wantsLoans || !application.type().equals(LOAN),
                application -> Place.of(application).cursor(),
                Comparator.comparing(Place::parse, Place.NEWEST_FIRST),
                page.limit());
    }

    @Override
    public Page<NodeView> nodes(PageRequest page) {
        return interleave(
                fan.fromEach(cluster -> cluster.nodes(page)),
                NodeView::in,
                node -> true,
                NodeView::id,
                Comparator.naturalOrder(),
                page.limit());
    }

    /**
     * A page ends no later than the earliest of those that it is made from, or the next would skip what that cluster has yet to give. It
     * never ends between two items with one cursor, such as a node that has moved from one cluster to another.
     */
    private <T> Page<T> interleave(
            Map<String, Page<T>> pages,
            BiFunction<T, String, T> named,
            Predicate<T> shown,
            Function<T, String> cursor,
            Comparator<String> order,
            int limit) {
        NavigableMap<String, List<T>> sorted = new TreeMap<>(order);
        pages.forEach((cluster, page) -> page.items().stream()
                .filter(shown)
                .forEach(item -> sorted.computeIfAbsent(cursor.apply(item), key -> new ArrayList<>())
                        .add(named.apply(item, cluster))));
        String next = pages.values().stream()
                .map(Page::next)
                .filter(Objects::nonNull)
                .min(order)
                .orElse(null);
        List<T> items = new ArrayList<>();
        for (List<T> alike : (next == null ? sorted : sorted.headMap(next, true)).values()) {
            if (!items.isEmpty() && items.size() + alike.size() > limit) {
                next = cursor.apply(items.get(items.size() - 1));
                break;
            }
            items.addAll(alike);
        }
        String missing = Stream.concat(
                        gaps().stream().map(Gap::describe),
                        pages.entrySet().stream()
                                .filter(each -> each.getValue().missing() != null)
                                .map(each -> "In cluster %s: %s"
                                        .formatted(
                                                each.getKey(), each.getValue().missing())))
                .collect(joining(" "));
        return new Page<>(items, next, missing.isEmpty() ? null : missing);
    }

    @Override
    public ApplicationDetail application(String id) {
        ApplicationDetail detail = clusterOf(id).application(id);
        return new ApplicationDetail(atHome(detail.application()), detail.attempts());
    }

    @Override
    public Page<ContainerView> containers(String applicationId, PageRequest page) {
        return clusterOf(applicationId).containers(applicationId, page);
    }

    /** A node that has moved is still remembered where it was. */
    @Override
    public NodeView node(String id) {
        List<NodeView> found = fan.whereKnown(cluster -> cluster.node(id)).entrySet().stream()
                .map(each -> each.getValue().in(each.getKey()))
                .toList();
        List<NodeView> likely = found.size() == 1
                ? found
                : found.stream().filter(node -> !node.state().isGone()).toList();
        if (likely.size() != 1) {
            throw several(
                    "know " + id,
                    found.stream().map(node -> requireNonNull(node.cluster())).toList());
        }
        return likely.get(0);
    }

    @Override
    public QueueView queues() {
        Map<String, QueueView> roots = fan.fromEach(Operations::queues);
        return Sums.queue(roots.values(), roots);
    }

    @Override
    public Why why(String applicationId) {
        return clusterOf(applicationId).why(applicationId);
    }

    @Override
    public Demand demand(String partition) {
        return sole().demand(partition);
    }

    @Override
    public Usage usage(@Nullable String applicationId, int limit) {
        return Sums.usage(
                applicationId == null
                        ? fan.fromEach(cluster -> cluster.usage(null, limit))
                        : Map.of(
                                homeOf(applicationId).cluster(),
                                clusterOf(applicationId).usage(applicationId, limit)),
                limit);
    }

    /** From the cluster that has seen the most runs. */
    @Override
    public Advice advice(String name, @Nullable String user) {
        if (name.matches("application_\\d+_\\d+")) {
            return clusterOf(name).advice(name, user);
        }
        return Collections.max(
                fan.whereKnown(cluster -> cluster.advice(name, user)).values(), Comparator.comparingInt(Advice::runs));
    }

    @Override
    public Trace trace(String subject) {
        Map<String, Trace> traces = fan.whereKnown(cluster -> cluster.trace(subject));
        Trace first = traces.values().iterator().next();
        return new Trace(
                first.matched(),
                first.container(),
                traces.entrySet().stream()
                        .flatMap(each -> branches(each.getValue().jobs(), each.getKey()).stream())
                        .toList(),
                traces.values().stream().anyMatch(Trace::more));
    }

    private static List<Trace.Branch> branches(List<Trace.Branch> jobs, String cluster) {
        return jobs.stream()
                .filter(job -> !job.application().type().equals(LOAN))
                .map(job -> new Trace.Branch(job.application().in(cluster, null), branches(job.children(), cluster)))
                .toList();
    }

    @Override
    public Plan plan(QueueDraft draft) {
        return sole().plan(draft);
    }

    @Override
    public ApplicationView kill(String applicationId) {
        return atHome(clusterOf(applicationId).kill(applicationId));
    }

    @Override
    public NodeView drain(String nodeId, @Nullable Duration timeout) {
        String owner = ownerOf(nodeId);
        return fan.cluster(owner).drain(nodeId, timeout).in(owner);
    }

    @Override
    public NodeView cancelDrain(String nodeId) {
        String owner = ownerOf(nodeId);
        return fan.cluster(owner).cancelDrain(nodeId).in(owner);
    }

    @Override
    public Page<AccessToken> accessTokens(PageRequest page) {
        return sole().accessTokens(page);
    }

    @Override
    public AccessToken.Issued issueAccessToken(String name, @Nullable String user, @Nullable Duration life) {
        return sole().issueAccessToken(name, user, life);
    }

    @Override
    public AccessToken revokeAccessToken(String id) {
        return sole().revokeAccessToken(id);
    }

    /** Of an application, or of one of its attempts or containers. */
    public final Home homeOf(String id) {
        return homes.computeIfAbsent(
                id.replaceFirst("^(?:appattempt|container)_(?:e\\d+_)?(\\d+_\\d+).*", "application_$1"),
                application -> stored.apply(application)
                        .filter(home -> fan.names().contains(home.cluster()))
                        .orElseGet(() -> search(application)));
    }

    /** A lender may hide its stand-in from a caller whom the home shows the application, so a cluster that shows it comes first. */
    private Home search(String application) {
        Map<String, Boolean> shown = fan.firstThatKnow(cluster -> shows(cluster, application), GRACE);
        List<String> found = shown.entrySet().stream()
                .filter(each -> each.getValue() || !shown.containsValue(true))
                .map(Map.Entry::getKey)
                .toList();
        if (found.size() > 1) {
            throw several("have an application with the id " + application, found);
        }
        return new Home(found.get(0), null);
    }

    private static ApiException several(String doWhat, List<String> clusters) {
        return new ApiException(
                Code.BAD_REQUEST,
                "Several clusters %s. Name one with ?cluster= or --cluster: %s."
                        .formatted(doWhat, String.join(", ", clusters)));
    }

    /** Throws unless that cluster is the application's home. False if it has the id, and refuses the caller a look. */
    boolean shows(C cluster, String id) {
        try {
            requireOwn(cluster.application(id).application());
            return true;
        } catch (ApiException e) {
            // Only a cluster that has it, or its stand-in, can refuse a look at it.
            if (e.code() == Code.FORBIDDEN
                    && Page.<ApplicationView>collect(page -> cluster.applications(LOANS, page), MAX_LOANS).stream()
                            .noneMatch(loan -> loan.id().equals(id))) {
                return false;
            }
            throw e;
        }
    }

    static void requireOwn(ApplicationView application) {
        if (application.type().equals(LOAN)) {
            throw ApiException.noSuchApplication(application.id());
        }
    }

    final C clusterOf(String id) {
        return fan.cluster(homeOf(id).cluster());
    }

    final ApplicationView atHome(ApplicationView application) {
        Home home = homeOf(application.id());
        return application.in(home.cluster(), home.placement());
    }

    final String ownerOf(String nodeId) {
        return requireNonNull(node(nodeId).cluster());
    }

    final C sole() {
        return fan.cluster(fan.sole());
    }
}
