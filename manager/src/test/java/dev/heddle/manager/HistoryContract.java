package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Json;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.ApplicationState;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.ResourceSeconds;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.HistoryFormat;
import dev.heddle.store.history.Database;
import dev.heddle.store.history.Entry;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.History;
import dev.heddle.store.history.Position;
import dev.heddle.store.history.Search;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What history does on any database. The manager remembers one ended application, so the others can come only from history. */
abstract class HistoryContract {
    private static final HistoryFormat FORMAT = new HistoryFormat(ResourceTypes.STANDARD);
    private static final long HOUR = 3_600_000;

    @TempDir
    Path folder;

    String url;
    Site site;
    private FakeNode node;

    abstract String newDatabase() throws Exception;

    abstract void takeAway() throws Exception;

    abstract void bringBack() throws Exception;

    @BeforeEach
    void configure() throws Exception {
        url = newDatabase();
        site = new Site(
                        folder,
                        "heddle.history.url=" + url,
                        "yarn.resourcemanager.max-completed-applications=1",
                        "yarn.acl.enable=true",
                        "yarn.admin.acl=boss")
                .queues("<queue name='root'><aclAdministerApps> </aclAdministerApps><queue name='etl'/></queue>");
    }

    @AfterEach
    void stop() {
        site.close();
    }

    private void start() throws Exception {
        site.start();
        node = new FakeNode("worker");
        node.register(site);
    }

    private ApplicationId run(String name, FinalApplicationStatus verdict, int... exits) throws Exception {
        ApplicationSubmissionContext submission = site.submission("etl");
        submission.setApplicationName(name);
        submission.getAMContainerSpec().setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, "friend"));
        FakeMaster master = new FakeMaster(site, site.submit(submission)).register();
        master.runAndEnd(node, "its last words", exits);
        master.finish(verdict, "so it ended");
        return master.application;
    }

    private Page<ApplicationView> listed() {
        return site.operations().applications(ApplicationFilter.ALL, new PageRequest(null, 100));
    }

    private void awaitNames(String... newestFirst) {
        eventually()
                .untilAsserted(() -> assertThat(listed().items())
                        .extracting(ApplicationView::name)
                        .containsExactly(newestFirst));
    }

    @Test
    void stocksCallsAndRoutesFallBackToIt() throws Exception {
        start();
        ApplicationId id = run("first \0 単語", FinalApplicationStatus.FAILED, 0, 3);
        run("second", FinalApplicationStatus.SUCCEEDED);
        awaitNames("second", "first \0 単語");
        site.restart();

        ApplicationAttemptId attempt = ApplicationAttemptId.newInstance(id, 1);
        ApplicationClientProtocol client = site.client("friend");
        assertThat(site.report(id))
                .extracting(ApplicationReport::getFinalApplicationStatus, ApplicationReport::getDiagnostics)
                .containsExactly(FinalApplicationStatus.FAILED, "so it ended");
        assertThat(client.getApplications(GetApplicationsRequest.newInstance()).getApplicationList())
                .hasSize(2);
        assertThat(client.getApplicationAttempts(GetApplicationAttemptsRequest.newInstance(id))
                        .getApplicationAttemptList())
                .hasSize(1);
        List<ContainerReport> containers =
                client.getContainers(GetContainersRequest.newInstance(attempt)).getContainerList();
        assertThat(containers)
                .extracting(ContainerReport::getContainerExitStatus)
                .containsExactly(0, 3);
        assertThat(client.getContainerReport(GetContainerReportRequest.newInstance(
                                containers.get(1).getContainerId()))
                        .getContainerReport()
                        .getDiagnosticsInfo())
                .isEqualTo("its last words");
        assertThatThrownBy(() -> site.client("stranger").getContainers(GetContainersRequest.newInstance(attempt)))
                .hasMessageContaining("may not view");
        assertThatThrownBy(() -> site.report(ApplicationId.newInstance(1, 1)))
                .isInstanceOf(ApplicationNotFoundException.class);
        assertThat(site.json("/ws/v1/cluster/apps?finalStatus=failed").findValuesAsText("id"))
                .containsExactly(id.toString());
        String route = "/ws/v1/cluster/apps/%s/appattempts/%s/containers".formatted(id, attempt);
        assertThat(site.get(route).body()).contains("may not view");
        assertThat(Json.MAPPER.readTree(site.change("GET", route, "").body()).path("container"))
                .hasSize(2);
        assertThat(site.change("GET", "/applications/" + id, "").body()).contains("Why it failed", "its last words");
        assertThat(site.operations().kill(id.toString()).state()).isEqualTo(ApplicationView.State.FINISHED);
    }

    @Test
    void whatAnAbsentDatabaseMissedIsWrittenLaterEvenAfterARestart() throws Exception {
        start();
        run("before", FinalApplicationStatus.SUCCEEDED);
        eventually().until(() -> history().page(Search.ALL, Position.TOP, 5).size() == 1);
        site.close();
        takeAway();
        start();
        ApplicationId missed = run("meanwhile", FinalApplicationStatus.SUCCEEDED, 0);
        run("latest", FinalApplicationStatus.SUCCEEDED);

        assertThat(listed().items()).extracting(ApplicationView::name).containsExactly("latest");
        assertThat(site.get("/applications.csv").statusCode()).isEqualTo(503);
        assertThat(listed().missing()).contains("heddle.history.url").doesNotContain("sesame");
        eventually()
                .untilAsserted(() -> assertThat(site.get("/").body())
                        .contains("History is behind")
                        .doesNotContain("sesame"));

        site.restart();
        bringBack();
        awaitNames("latest", "meanwhile", "before");
        assertThat(listed().missing()).isNull();
        eventually()
                .untilAsserted(() -> assertThat(site.operations()
                                .containers(missed.toString(), new PageRequest(null, 5))
                                .items())
                        .hasSize(1));
    }

    @Test
    void ofARoutersIdsOnlyThoseThatHaveRunAreRefused() throws Exception {
        start();
        ApplicationSubmissionContext routed = site.submission("etl");
        routed.setApplicationId(ApplicationId.newInstance(1_700_000_000_000L, 5));
        site.operations().kill(site.submit(routed).toString());
        run("second", FinalApplicationStatus.SUCCEEDED);
        awaitNames("second", "job");
        site.restart();
        awaitNames("second", "job");

        assertThatThrownBy(() -> site.submit(routed)).hasMessageContaining("has run already");
        for (int number : new int[] {4, 6}) {
            routed.setApplicationId(ApplicationId.newInstance(1_700_000_000_000L, number));
            assertThat(site.submit(routed).getId()).isEqualTo(number);
        }
    }

    @Test
    void aForgottenIdCannotBeUsedAgainAndAForgottenParentStillGivesItsOrigin() throws Exception {
        start();
        ApplicationSubmissionContext first = site.submission("etl");
        first.setApplicationTags(Set.of("heddle.service=airflow"));
        String id = site.submit(first).toString();
        site.operations().kill(id);
        run("second", FinalApplicationStatus.SUCCEEDED);
        awaitNames("second", "job");

        assertThatThrownBy(() -> site.submit(first)).hasMessageContaining("has run already");
        assertThat(site.change("PUT", "/ws/v1/cluster/apps/" + id + "/priority", "{'priority': 1}")
                        .body())
                .contains("has ended");
        ApplicationSubmissionContext child = site.submission("etl");
        child.setApplicationTags(Set.of("heddle.parent=" + id));
        assertThat(site.operations()
                        .application(site.submit(child).toString())
                        .application()
                        .origin())
                .extracting(ApplicationView.Cause::name)
                .containsExactly(Site.OWNER, "airflow", id);
    }

    @Test
    void anApplicationNeverReplacesAnotherThatHadItsId() {
        Random random = new Random(1);
        ApplicationStatus first = invented(1, random);
        ApplicationStatus second = Stream.generate(() -> invented(1, random))
                .filter(other ->
                        other.id().equals(first.id()) && !Position.of(other).equals(Position.of(first)))
                .findFirst()
                .orElseThrow();
        history().prepare();

        Stream.of(first, second)
                .forEach(status -> history().write(List.of(FORMAT.encode(new Entry.Application(status, "")))));

        assertThat(history().page(Search.ALL, Position.TOP, 9))
                .extracting(Entry.Application::status)
                .containsExactly(first);
    }

    @Test
    void aRunningApplicationKeepsTheContainersThatEndedBeforeARestart() throws Exception {
        start();
        FakeMaster master = new FakeMaster(site, site.submit("etl")).register();
        master.runAndEnd(node, "the first to fail", 3);
        site.restart();

        eventually()
                .untilAsserted(() -> assertThat(site.change("GET", "/applications/" + master.application, "")
                                .body())
                        .contains("Containers that failed", "the first to fail"));
    }

    @Test
    void schedulingGoesOnWhileAWriteIsStuck() throws Exception {
        start();
        listed();
        try (Connection blocker = DriverManager.getConnection(url)) {
            blocker.setAutoCommit(false);
            blocker.createStatement()
                    .execute(url.contains("sqlite") ? "DELETE FROM heddle_marks" : "LOCK heddle_marks IN SHARE MODE");
            run("one", FinalApplicationStatus.SUCCEEDED, 0);
            eventually().until(() -> !site.get("/metrics").body().contains("heddle_history_backlog_bytes 0.0"));
            run("two", FinalApplicationStatus.SUCCEEDED, 0);
            assertThat(history().page(Search.ALL, Position.TOP, 5)).isEmpty();
        }
        awaitNames("two", "one");
    }

    @Test
    void itForgetsAllOfAnApplicationAfterItsTime() throws Exception {
        start();
        ApplicationId id = run("old", FinalApplicationStatus.SUCCEEDED, 0);
        eventually()
                .until(() -> !history()
                        .containers(new ApplicationKey(id.getClusterTimestamp(), id.getId()))
                        .isEmpty());
        site.set("heddle.history.retain-seconds=1").restart();

        eventually()
                .untilAsserted(() -> assertThat(Stream.of("heddle_entries", "heddle_applications", "heddle_marks")
                                .map(table -> query("SELECT count(*) FROM " + table)))
                        .containsOnly(0));
    }

    @Test
    void aNewerFormatIsLeftAloneAndNamed() throws Exception {
        history().prepare();
        query("UPDATE heddle_format SET version = 99 RETURNING version");
        start();
        run("job", FinalApplicationStatus.SUCCEEDED);

        assertThat(listed().missing()).contains("format 99", "newer Heddle");
        assertThat(query("SELECT count(*) FROM heddle_entries")).isZero();
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void pagesOfAnySearchHoldJustItsMatchesInOrder(long seed) {
        Random random = new Random(seed);
        List<ApplicationStatus> all = IntStream.range(0, 400)
                .mapToObj(number -> invented(number, random))
                .sorted(Comparator.comparing(Position::of).reversed())
                .toList();
        History history = history();
        history.prepare();
        history.write(Stream.concat(all.stream(), all.stream().limit(9))
                .map(status -> FORMAT.encode(new Entry.Application(status, "")))
                .toList());

        int matches = 0;
        for (int round = 0; round < 40; round++) {
            Search search = invented(random);
            List<ApplicationStatus> found = new ArrayList<>();
            for (List<Entry.Application> page = history.page(search, Position.TOP, 60);
                    !page.isEmpty();
                    page = history.page(search, Position.of(found.get(found.size() - 1)), 60)) {
                page.forEach(entry -> found.add(entry.status()));
            }
            assertThat(found)
                    .as("seed %d: %s", seed, search)
                    .isEqualTo(all.stream().filter(search::matches).toList());
            matches += found.size();
        }
        assertThat(matches).isGreaterThan(1_000);
    }

    private static ApplicationStatus invented(int number, Random random) {
        long submitted = random.nextInt(100) * HOUR / 2;
        Submission submission = new Submission(
                new ApplicationKey(1 + random.nextInt(2), number),
                one(random, "ann", "bo", "o'neil"),
                one(random, "100% Done", "a_b", "aXb", "ÉTÉ!", "x".repeat(1_000)),
                one(random, "SPARK", "tez"),
                "",
                null,
                List.of(one(random, "a", "b"), one(random, "c", "d")),
                List.of(),
                null,
                1,
                null,
                false,
                null,
                Access.NOBODY,
                Origin.UNKNOWN);
        return ApplicationStatus.ended(
                new ApplicationRecord(
                        submission,
                        one(random, "root.a.x", "root.a.y", "root.ab"),
                        0,
                        submitted,
                        0,
                        ApplicationState.valueOf(one(random, "FINISHED", "KILLED")),
                        Verdict.SUCCEEDED,
                        "",
                        submitted + random.nextLong(3 * HOUR),
                        ResourceSeconds.NONE),
                List.of());
    }

    private static Search invented(Random random) {
        long from = random.nextLong(40 * HOUR);
        Search.Span some = new Search.Span(from, from + random.nextLong(45 * HOUR));
        Search search = new Search(
                Map.of(),
                one(random, "", "", "", "%", "a_b", "été!"),
                random.nextInt(4) == 0 ? some : Search.Span.ALWAYS,
                random.nextInt(3) == 0 ? some : Search.Span.ALWAYS);
        Map<Facet, List<String>> facets = new TreeMap<>(Map.of(
                Facet.USER,
                List.of("o'neil"),
                Facet.TAG,
                List.of("A", "c"),
                Facet.QUEUE,
                List.of("root.a"),
                Facet.TYPE,
                List.of("spark"),
                Facet.STATE,
                List.of("KILLED", "FAILED"),
                Facet.NAME,
                List.of("a_b", "x".repeat(1_000))));
        for (Map.Entry<Facet, List<String>> facet : facets.entrySet()) {
            search = random.nextInt(4) == 0 ? search.with(facet.getKey(), facet.getValue()) : search;
        }
        return search;
    }

    private static String one(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    History history() {
        return new History(new Database(url), FORMAT);
    }

    private int query(String sql) {
        return Jdbi.create(url)
                .withHandle(database ->
                        database.createQuery(sql).mapTo(Integer.class).one());
    }
}
