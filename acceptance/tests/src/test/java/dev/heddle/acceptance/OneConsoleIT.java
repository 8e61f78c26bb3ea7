package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.api.QueueView;
import dev.heddle.cli.reach.ManagerAddress;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The console of {@code heddle up --clusters 2}, in Chromium. */
@Tag("slow")
class OneConsoleIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void anOperatorFindsAJobEditsAQueueAndDrainsANodeOnTheSecondCluster() throws Exception {
        Path data = folder.resolve("site");
        try (Browser browser = new Browser(folder.resolve("profile"));
                Program up = Program.heddle(folder, Map.of(), "up", "--clusters", "2", "--data", data)) {
            assertThat(up.awaitOutput("HADOOP_CONF_DIR=(\\S+)\n"))
                    .isEqualTo(data.resolve("router/conf").toString());
            Operations first = ManagerAddress.connect(Settings.load(data.resolve("c1/conf")));
            Operations second = ManagerAddress.connect(Settings.load(data.resolve("c2/conf")));
            assertThat(Program.heddle(
                                    folder,
                                    Map.of(),
                                    "run",
                                    "--cluster",
                                    "c1",
                                    "--name",
                                    "greeting",
                                    "--",
                                    "echo",
                                    "hello")
                            .succeeds()
                            .out())
                    .isEqualTo("hello\n");
            try (Program run = Program.heddle(
                    folder,
                    Map.of(),
                    "run",
                    "--tag",
                    "heddle.cluster=c2",
                    "--name",
                    "nightly report",
                    "--",
                    "sh",
                    "-c",
                    "echo awake; exec sleep 900")) {
                run.awaitOutput("awake");
                browser.driver.get(up.awaitOutput("Sign in +(\\S+)"));
                browser.awaitText("header", "Sign out");
                browser.awaitText("#members", "c1", "c2");
                browser.photograph("clusters-overview");

                findTheJob(browser, WordCountJob.applicationOf(run));
                editAQueue(browser);
                assertThat(second.queues().children())
                        .extracting(QueueView::path)
                        .contains("root.etl");
                assertThat(first.queues().children())
                        .extracting(QueueView::path)
                        .containsExactly("root.default");

                NodeView node = Page.collect(second::nodes).get(0);
                labelAndDrain(browser, node.id());
                assertThat(second.node(node.id()))
                        .extracting(NodeView::state, NodeView::partition)
                        .containsExactly(NodeView.State.DRAINING, "ssd");
                assertThat(Page.collect(first::nodes))
                        .extracting(NodeView::state)
                        .containsExactly(NodeView.State.RUNNING);
                assertThat(browser.errors()).isEmpty();
                browser.driver.get("about:blank");
                up.interrupt();
            }
        }
        eventually().untilAsserted(() -> assertThat(Program.survivorsIn(data)).isEmpty());
    }

    private static void findTheJob(Browser browser, String id) throws IOException {
        browser.click("Applications");
        browser.awaitText("#applications", "Cluster", "greeting", "c1", "nightly report", "c2");
        browser.photograph("clusters-applications");
        browser.find("#search").sendKeys("NIGHTLY", Keys.ENTER);
        browser.until(() ->
                assertThat(browser.find("#applications").getText()).contains(id).doesNotContain("greeting"));
        browser.click("nightly report");
        browser.awaitText("#cluster", "c2", "tag");
        browser.awaitText("#containers", "container_e1000_");
        browser.photograph("clusters-application");
        browser.click("Logs");
        browser.awaitText("#log", "awake");
    }

    private static void editAQueue(Browser browser) throws IOException {
        browser.click("Queues");
        browser.click("Edit");
        browser.awaitText("main", "Choose one above");
        browser.click("c2");
        browser.awaitText("main", "Edit the queues of c2", "capacity-scheduler.xml");
        String text = browser.find("#draft").getDomProperty("value");
        browser.find("#draft").clear();
        browser.find("#draft")
                .sendKeys(
                        text.replace(">default<", ">default,etl<")
                                .replace(">100<", ">75<")
                                .replace(
                                        "</configuration>",
                                        "<property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>25</value></property></configuration>"));
        browser.click("Show the plan");
        browser.awaitText("#plan", "root.etl", "2 GB");
        browser.photograph("clusters-plan");
        browser.click("Apply");
        browser.awaitText(".queues", "etl");
        browser.click("All clusters");
        browser.awaitText(".queues", "c1", "c2", "etl");
        browser.photograph("clusters-queues");
    }

    private static void labelAndDrain(Browser browser, String node) throws IOException {
        browser.click("Nodes");
        browser.click("Labels");
        browser.awaitText("main", "choose its cluster");
        browser.click("c2");
        browser.until(() -> browser.find("input[name=name]").sendKeys("ssd", Keys.ENTER));
        browser.awaitText("main table", "ssd", "c2");
        browser.click("All clusters");
        browser.awaitText("main", "choose its cluster", "ssd");
        browser.photograph("clusters-labels");

        browser.click("Nodes");
        browser.click(node);
        browser.click("Drain");
        browser.driver.switchTo().alert().accept();
        browser.awaitText("main", "Draining", "Cancel the drain");
        browser.until(() ->
                browser.driver.findElement(By.xpath("//option[. = 'ssd']")).click());
        browser.click("Set the label");
        browser.awaitText("option[selected]", "ssd");
        browser.awaitText("#node", "ssd");
        browser.click("All clusters");
        browser.awaitText("#nodes", "2 nodes", "c1", "c2", "Draining");
        browser.photograph("clusters-nodes");
    }
}
