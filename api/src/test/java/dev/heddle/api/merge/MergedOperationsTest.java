package dev.heddle.api.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Gap;
import dev.heddle.api.Json;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergedOperationsTest {
    private static final Duration NO_HURRY = Duration.ofMinutes(1);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<String, Supplier<Operations>> clusters = new LinkedHashMap<>();

    @AfterEach
    void stop() {
        threads.shutdownNow();
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void pagesOfAnySizeGiveEachApplicationOnceNewestFirst(long seed) {
        Random random = new Random(seed);
        List<ApplicationView> expected = new ArrayList<>();
        for (int cluster = 1; cluster <= 3; cluster++) {
            List<ApplicationView> own = new ArrayList<>();
            for (int number = 9_980; number < 9_980 + 20 * cluster; number++) {
                String type = List.of("SPARK", "SPARK", "hidden", "heddle-loan").get(random.nextInt(4));
                own.add(application("application_%d_%04d".formatted(cluster, number), type, random.nextInt(15)));
            }
            String name = "c" + cluster;
            clusters.put(name, () -> cluster(own, List.of()));
            own.stream().filter(each -> each.type().equals("SPARK")).forEach(each -> expected.add(each.in(name, null)));
        }
        expected.sort(Comparator.comparing(Place::of, Place.NEWEST_FIRST));

        for (int limit : List.of(1, 2, 7, 1_000)) {
            assertThat(pages(limit, page -> merged(NO_HURRY).applications(ApplicationFilter.ALL, page)))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aNodeThatHasMovedIsListedInBothClustersAndFoundInItsNewOne() {
        clusters.put(
                "old",
                () -> cluster(
                        List.of(), List.of(node("a:1", NodeView.State.RUNNING), node("b:1", NodeView.State.LOST))));
        clusters.put(
                "new",
                () -> cluster(
                        List.of(), List.of(node("b:1", NodeView.State.RUNNING), node("c:1", NodeView.State.RUNNING))));

        for (int limit : List.of(1, 2, 3)) {
            assertThat(pages(limit, merged(NO_HURRY)::nodes))
                    .extracting(node -> node.id() + " " + node.cluster())
                    .containsExactly("a:1 old", "b:1 old", "b:1 new", "c:1 new");
        }
        assertThat(merged(NO_HURRY).node("b:1").cluster()).isEqualTo("new");
    }

    @Test
    void aClusterThatHangsIsNamedAndIsWaitedForOnlyOnce() {
        AtomicInteger asked = new AtomicInteger();
        clusters.put("quick", () -> cluster(List.of(), List.of(node("a:1", NodeView.State.RUNNING))));
        // The first call loads classes, which must not count against the deadline.
        assertThat(merged(NO_HURRY).nodes(new PageRequest(null, 10)).missing()).isNull();
        clusters.put("hung", () -> {
            asked.incrementAndGet();
            return hang();
        });
        Operations all = merged(Duration.ofSeconds(2));

        for (int round = 0; round < 2; round++) {
            Page<NodeView> page = all.nodes(new PageRequest(null, 10));
            assertThat(page.items()).hasSize(1);
            assertThat(page.missing()).isEqualTo("Cluster hung is left out. It has not answered in 2000 ms.");
        }
        assertThat(all.gaps()).extracting(Gap::cluster).containsExactly("hung");
        assertThat(asked).hasValue(1);
    }

    @Test
    void anIdFindsItsHomeWhateverTheOthersDo() {
        clusters.put("hung", MergedOperationsTest::hang);
        clusters.put("lender", () -> cluster(List.of(application("application_1_0001", "heddle-loan", 1)), List.of()));
        clusters.put("home", () -> cluster(List.of(application("application_1_0001", "SPARK", 1)), List.of()));
        Operations all = merged(Duration.ofDays(1));

        assertThat(all.application("application_1_0001").application().cluster())
                .isEqualTo("home");
        assertThat(all.gaps()).isEmpty();
    }

    @Test
    void anIdThatTwoClustersHaveIsRefusedWithBoth() {
        clusters.put("east", () -> cluster(List.of(application("application_1_0001", "SPARK", 1)), List.of()));
        clusters.put("west", () -> cluster(List.of(application("application_1_0001", "TEZ", 2)), List.of()));
        assertThatThrownBy(() -> merged(NO_HURRY).kill("application_1_0001"))
                .hasMessage(
                        "Several clusters have an application with the id application_1_0001. Name one with ?cluster= or --cluster: east, west.");
    }

    @Test
    void aLenderThatHidesItsStandInIsNotTakenForTheHome() {
        clusters.put("lender", () -> cluster(List.of(application("application_1_0001", "hidden", 1)), List.of()));
        assertThat(merged(NO_HURRY).homeOf("application_1_0001").cluster())
                .as("with no other in sight")
                .isEqualTo("lender");
        clusters.put("home", () -> cluster(List.of(application("application_1_0001", "SPARK", 1)), List.of()));
        assertThat(merged(NO_HURRY)
                        .application("application_1_0001")
                        .application()
                        .cluster())
                .isEqualTo("home");
    }

    @Test
    void anIdIsUnknownOnlyIfEveryClusterSaysSo() {
        clusters.put("up", () -> cluster(List.of(), List.of()));
        assertThatThrownBy(() -> merged(NO_HURRY).application("application_1_0001"))
                .isInstanceOfSatisfying(
                        ApiException.class, e -> assertThat(e.code()).isEqualTo(Code.NOT_FOUND));

        clusters.put("down", () -> {
            throw new ApiException(Code.UNAVAILABLE, "Connection refused.");
        });
        assertThatThrownBy(() -> merged(NO_HURRY).application("application_1_0001"))
                .hasMessageContaining("down: Connection refused.")
                .isInstanceOfSatisfying(
                        ApiException.class, e -> assertThat(e.code()).isEqualTo(Code.UNAVAILABLE));
    }

    private MergedOperations<Operations> merged(Duration deadline) {
        List<Fan.Part<Operations>> parts = new ArrayList<>();
        clusters.forEach((name, cluster) -> parts.add(new Fan.Part<>(name, cluster, threads)));
        return new MergedOperations<>(new Fan<>(parts, deadline), id -> Optional.empty());
    }

    private static <T> List<T> pages(int limit, Function<PageRequest, Page<T>> list) {
        return Page.collect(request -> list.apply(new PageRequest(request.after(), limit)));
    }

    private static Operations hang() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new ApiException(Code.UNAVAILABLE, "Interrupted.");
    }

    /** As a manager does, it cuts a page first, and then takes out what the caller may not see. */
    private static Operations cluster(List<ApplicationView> applications, List<NodeView> nodes) {
        return (Operations) Proxy.newProxyInstance(
                Operations.class.getClassLoader(),
                new Class<?>[] {Operations.class},
                (proxy, method, given) -> switch (method.getName()) {
                    case "applications" -> {
                        PageRequest request = (PageRequest) given[1];
                        Page<ApplicationView> cut = Page.of(
                                applications.stream()
                                        .sorted(Comparator.comparing(Place::of, Place.NEWEST_FIRST))
                                        .filter(each -> request.after() == null
                                                || Place.NEWEST_FIRST.compare(
                                                                Place.of(each), Place.parse(request.after()))
                                                        > 0),
                                request,
                                each -> Place.of(each).cursor());
                        yield new Page<>(
                                cut.items().stream()
                                        .filter(each -> !each.type().equals("hidden"))
                                        .toList(),
                                cut.next(),
                                null);
                    }
                    case "application" ->
                        applications.stream()
                                .filter(each -> each.id().equals(given[0]))
                                .map(each -> {
                                    if (each.type().equals("hidden")) {
                                        throw new ApiException(Code.FORBIDDEN, "Not for you.");
                                    }
                                    return new ApplicationDetail(each, List.of());
                                })
                                .findAny()
                                .orElseThrow(() -> ApiException.noSuchApplication((String) given[0]));
                    case "nodes" -> {
                        PageRequest request = (PageRequest) given[0];
                        yield Page.of(
                                nodes.stream()
                                        .filter(node -> node.id().compareTo(Objects.toString(request.after(), "")) > 0),
                                request,
                                NodeView::id);
                    }
                    case "node" ->
                        nodes.stream()
                                .filter(node -> node.id().equals(given[0]))
                                .findAny()
                                .orElseThrow(() -> ApiException.noSuchNode((String) given[0]));
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    private static ApplicationView application(String id, String type, long submittedMillis) {
        return Json.MAPPER.convertValue(
                Map.of("id", id, "type", type, "submittedAtMillis", submittedMillis), ApplicationView.class);
    }

    private static NodeView node(String id, NodeView.State state) {
        return Json.MAPPER.convertValue(Map.of("id", id, "state", state), NodeView.class);
    }
}
