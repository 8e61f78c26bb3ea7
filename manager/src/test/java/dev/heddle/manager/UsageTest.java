package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Advice;
import dev.heddle.api.Usage;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.usage.UsageProtocol;
import dev.heddle.yarn.usage.UsageReply;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.usage.Use;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsageTest {
    private static final Role MAP = new Role(false, 20);

    @TempDir
    Path folder;

    private Site site;
    private final FakeNode node = new FakeNode("127.0.0.2");
    private UsageProtocol protocol;

    @BeforeEach
    void start() throws Exception {
        site = new Site(folder, "yarn.scheduler.minimum-allocation-mb=256")
                .queues("<queue name='plain'/><queue name='lean'><rightSize>true</rightSize></queue>")
                .start();
        connect();
    }

    private void connect() throws Exception {
        node.register(site);
        Configuration hadoop = new Configuration(false);
        RPC.setProtocolEngine(hadoop, UsageProtocol.class, ProtobufRpcEngine2.class);
        // Hadoop keeps a connection for each user object, and one from before a restart would be dead.
        protocol = RPC.getProxy(
                UsageProtocol.class,
                1,
                site.address("resource-tracker.address"),
                UserGroupInformation.createRemoteUser("agent"),
                hadoop,
                NetUtils.getDefaultSocketFactory(hadoop));
        protocol.report(null, new UsageReport(new NodeKey("127.0.0.2", 1), List.of()).encode());
    }

    @AfterEach
    void stop() {
        RPC.stopProxy(protocol);
        site.close();
    }

    private FakeMaster submit(String queue, String name, String... tags) throws Exception {
        ApplicationSubmissionContext submission = site.submission(queue);
        submission.setApplicationName(name);
        submission.setApplicationTags(Set.of(tags));
        submission.setApplicationType("MAPREDUCE");
        return new FakeMaster(site, site.submit(submission)).register();
    }

    private UsageReply report(Container container, UsageReport.Stage stage, long memoryMib) throws Exception {
        UsageReport.Reading reading = new UsageReport.Reading(
                ContainerKey.parse(container.getId().toString()).orElseThrow(),
                MAP,
                Resources.ofMibAndCores(4096, 1),
                stage,
                memoryMib,
                new Use(memoryMib, 500, 10, 20, Use.UNKNOWN, Use.UNKNOWN));
        return UsageReply.decode(
                protocol.report(null, new UsageReport(new NodeKey("127.0.0.2", 1), List.of(reading)).encode()));
    }

    /** A run is filed within a second of its end, and counts from then on. */
    private List<Container> fourWhereTwoWouldFit(String name) {
        return Site.eventually()
                .until(
                        () -> {
                            FakeMaster master = submit("lean", name);
                            List<Container> granted = master.ask(4, 4096).getAllocatedContainers();
                            if (granted.size() < 4) {
                                site.operations().kill(master.application.toString());
                            }
                            return granted;
                        },
                        granted -> granted.size() == 4);
    }

    private void runOnce(String name, String... tags) throws Exception {
        FakeMaster master = submit("plain", name, tags);
        Container container = master.ask(1, 4096).getAllocatedContainers().get(0);
        report(container, UsageReport.Stage.RUNNING, 600);
        report(container, UsageReport.Stage.ENDED, 600);
        master.manager.finishApplicationMaster(
                FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", ""));
    }

    @Test
    void readingsAddUpBesideWhatWasAskedAndTheUnknownStaysUnknown() throws Exception {
        FakeMaster master = submit("plain", "etl");
        List<Container> containers = master.ask(2, 4096).getAllocatedContainers();
        assertThat(site.operations().usage(null, 10).cluster().used().memoryMb())
                .isNull();
        report(containers.get(0), UsageReport.Stage.RUNNING, 600);

        Site.eventually()
                .until(() -> site.operations().usage(null, 10).nodes().get(0).containers() == 2);
        Usage usage = site.operations().usage(null, 10);
        assertThat(List.of(
                        usage.cluster(),
                        usage.queues().get(0),
                        usage.users().get(0),
                        usage.applications().get(0),
                        usage.nodes().get(0)))
                .allSatisfy(row -> {
                    assertThat(row.asked().memoryMb()).isEqualTo(8192);
                    assertThat(row.measured()).isOne();
                    assertThat(row.used()).isEqualTo(new Usage.Used(600L, 0.5, 10L, 20L, null, null));
                });
        assertThat(site.operations().usage(master.application.toString(), 10).containers())
                .extracting(Usage.Row::id)
                .containsExactly(containers.get(0).getId().toString());
    }

    @Test
    void aHistoryOutlivesARestartGivesAdviceAndLowersCharges() throws Exception {
        for (int day = 1; day <= 3; day++) {
            runOnce("etl-2026-03-0" + day);
        }
        Advice advice = site.operations().advice("etl", null);
        assertThat(advice)
                .extracting(Advice::memoryMb, Advice::cores, Advice::runs)
                .containsExactly(768L, 1L, 3);
        assertThat(advice.kinds().get(0).settings()).contains("mapreduce.map.memory.mb=768");
        assertThatThrownBy(() -> site.operations().advice("etl", "bo"))
                .hasMessageContaining("No run of a job named 'etl'");

        List<Container> granted = fourWhereTwoWouldFit("etl-2026-03-04");
        assertThat(report(granted.get(0), UsageReport.Stage.RUNNING, 600)
                        .charges()
                        .values())
                .singleElement()
                .satisfies(charge -> assertThat(charge.memoryMib()).isBetween(600L, 768L));

        report(granted.get(0), UsageReport.Stage.CUT_SHORT, 1000);
        Site.eventually()
                .until(() -> report(granted.get(1), UsageReport.Stage.RUNNING, 600)
                                .charges()
                                .values()
                                .iterator()
                                .next()
                                .memoryMib()
                        >= 1500);

        RPC.stopProxy(protocol);
        site.restart();
        connect();
        assertThat(site.operations().advice("etl-2027-01-01", Site.OWNER)).isEqualTo(advice);
    }

    @Test
    void nothingIsChargedLessWhileANodeDoesNotMeasure() throws Exception {
        for (int run = 1; run <= 3; run++) {
            runOnce("etl");
        }
        Container container = fourWhereTwoWouldFit("etl").get(0);
        assertThat(report(container, UsageReport.Stage.RUNNING, 600).charges()).isNotEmpty();
        new FakeNode("127.0.0.3").register(site);
        Site.eventually()
                .until(() -> report(container, UsageReport.Stage.RUNNING, 600)
                        .charges()
                        .isEmpty());
    }

    @Test
    void aTagJoinsRunsWhoseNamesDiffer() throws Exception {
        runOnce("select a", "heddle.job=sales");
        runOnce("insert b", "heddle.job=sales");

        Site.eventually()
                .untilAsserted(
                        () -> assertThat(site.operations().advice("sales", null).runs())
                                .isEqualTo(2));
    }
}
