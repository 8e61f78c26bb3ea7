package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.ApplicationView;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Unchanged engines on Heddle's manager and agent. */
class EnginesIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        cluster = TestCluster.start(folder, Map.of(), HEDDLE, HEDDLE);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void mapReduceCountsWordsAndShowsItsPageThroughTheProxy() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 2);
        Program client = job.startMapReduce();
        String id = WordCountJob.applicationOf(client);
        await().atMost(Program.PATIENCE).until(() -> cluster.application(id).state() != ApplicationView.State.ACCEPTED);

        HttpResponse<String> page = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build()
                .send(
                        HttpRequest.newBuilder(URI.create(client.awaitOutput("url to track the job: (\\S+)")))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());

        assertThat(page.body()).contains("MapReduce Application " + id);
        assertThat(page.uri().getPort()).isNotEqualTo(cluster.console().getPort());
        client.succeeds();
        cluster.assertSucceeds(id);
        job.assertCountsAreRight();
    }

    @Test
    void sparkCountsWords() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 2);

        cluster.assertSucceeds(WordCountJob.applicationOf(job.startSpark().succeeds()));
        job.assertCountsAreRight();
    }

    @Test
    void flinkCountsWords() throws Exception {
        WordCountJob job = new WordCountJob(cluster, 2);

        cluster.assertSucceeds(WordCountJob.applicationOf(job.startFlink().succeeds()));
        job.assertCountsAreRight();
    }
}
