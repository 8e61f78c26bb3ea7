package dev.heddle.manager;

import static dev.heddle.manager.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.store.StoreException;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
    @TempDir
    Path folder;

    private Site site;

    @BeforeEach
    void start() throws IOException {
        site = new Site(folder).start();
    }

    @AfterEach
    void stop() {
        site.close();
    }

    private Path database() {
        return folder.resolve("data/manager/state.db");
    }

    @Test
    void aMasterKeepsItsTokenAndContainersAndNoIdRepeats() throws Exception {
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(site);
        FakeMaster master = new FakeMaster(site, site.submit("default")).register();
        Container before = master.ask(1, 6144).getAllocatedContainers().get(0);
        node.run(List.of(before));
        site.restart();

        assertThatThrownBy(master.connect(site)::poll).isInstanceOf(ApplicationMasterNotRegisteredException.class);
        node.register(site);
        assertThat(master.register().ask(3, 2048).getAllocatedContainers())
                .singleElement()
                .satisfies(after -> assertThat(after.getId().toString()).startsWith("container_e01_"));
        assertThat(site.submit("default").getClusterTimestamp())
                .isGreaterThan(master.application.getClusterTimestamp());
    }

    /** Flink's client gives up on an empty list. */
    @Test
    void theListOfNodesWaitsForThemToComeBack() throws Exception {
        FakeNode node = restartWithANodeAway("600000");
        FutureTask<GetClusterNodesResponse> listing =
                new FutureTask<>(() -> site.client().getClusterNodes(GetClusterNodesRequest.newInstance()));
        new Thread(listing).start();
        assertThatThrownBy(() -> listing.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);

        node.register(site);
        assertThat(listing.get(1, TimeUnit.MINUTES).getNodeReports())
                .singleElement()
                .satisfies(report -> assertThat(report.getNodeId().getHost()).isEqualTo("127.0.0.2"));
    }

    @Test
    void theListOfNodesWaitsNoLongerThanSafeModeWould() throws Exception {
        restartWithANodeAway("500");
        assertThat(site.client()
                        .getClusterNodes(GetClusterNodesRequest.newInstance())
                        .getNodeReports())
                .isEmpty();
    }

    private FakeNode restartWithANodeAway(String waitMillis) throws Exception {
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(site);
        eventually()
                .until(() -> Jdbi.create("jdbc:sqlite:" + database())
                                .withHandle(sql -> sql.select(
                                                "SELECT count(*) FROM records WHERE name = 'census' AND instr(body, '127.0.0.2')")
                                        .mapTo(Integer.class)
                                        .one())
                        > 0);
        site.set("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=" + waitMillis)
                .restart();
        return node;
    }

    @Test
    void anEndedApplicationIsRememberedWithoutItsSecrets() throws Exception {
        ApplicationId id = site.submit("default");
        site.restart();
        assertThat(Files.readString(database(), StandardCharsets.ISO_8859_1)).contains("open sesame");
        site.operations().kill(id.toString());
        site.restart();
        assertThat(site.report(id).getYarnApplicationState()).isEqualTo(YarnApplicationState.KILLED);
        assertThat(Files.readString(database(), StandardCharsets.ISO_8859_1)).doesNotContain("open sesame");
    }

    @Test
    void whileTheStoreFailsSubmissionsAreRefusedAndRunningWorkGoesOn() throws Exception {
        FakeNode node = new FakeNode("127.0.0.2");
        node.register(site);
        FakeMaster master = new FakeMaster(site, site.submit("default")).register();
        Jdbi other = Jdbi.create("jdbc:sqlite:" + database());
        other.useHandle(sql -> sql.execute(
                "CREATE TRIGGER fails BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'disk is full'); END"));

        ApplicationSubmissionContext refused = site.submission("default");
        assertThatThrownBy(() -> site.submit(refused))
                .isInstanceOf(YarnException.class)
                .hasMessageContainingAll("could not be stored", "disk is full");
        node.heartbeat();
        assertThat(master.ask(1, 1024).getAllocatedContainers()).hasSize(1);

        other.useHandle(sql -> sql.execute("DROP TRIGGER fails"));
        ApplicationId accepted = eventually().until(() -> site.submit("default"), Objects::nonNull);
        site.restart();
        assertThat(site.report(accepted).getYarnApplicationState()).isEqualTo(YarnApplicationState.ACCEPTED);
        assertThatThrownBy(() -> site.report(refused.getApplicationId()))
                .isInstanceOf(ApplicationNotFoundException.class);
    }

    @Test
    void aStartThatIsRefusedLeavesNothingOpen() throws Exception {
        assertThatThrownBy(site::start).isInstanceOf(ConfigException.class).hasMessageContaining("Another manager");
        site.close();
        byte[] sound = Files.readAllBytes(database());
        Files.writeString(database(), "not a database");
        assertThatThrownBy(site::start)
                .isInstanceOf(StoreException.class)
                .hasMessageContaining(database().toString());
        assertThat(database()).hasContent("not a database");

        Files.write(database(), sound);
        assertThat(site.start().leaves()).containsExactly("root.default");
    }
}
