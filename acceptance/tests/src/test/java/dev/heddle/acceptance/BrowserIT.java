package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerView;
import dev.heddle.api.QueueView;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** The console in Chromium, as its users meet it. */
@Tag("slow")
class BrowserIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static Browser browser;
    static TestCluster cluster;
    static String signInLink;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser(folder.resolve("profile"));
        Path queues = Files.writeString(folder.resolve("queues.xml"), """
                <allocations>
                  <queue name="default"><minResources>4096mb,4vcores</minResources></queue>
                  <queue name="small"><maxResources>1024mb,4vcores</maxResources></queue>
                </allocations>
                """);
        cluster = TestCluster.start(
                folder,
                Map.of(
                        "yarn.resourcemanager.scheduler.class",
                        "FairScheduler",
                        "yarn.scheduler.fair.allocation.file",
                        queues.toString(),
                        "yarn.scheduler.fair.user-as-default-queue",
                        "false",
                        "yarn.scheduler.increment-allocation-mb",
                        "256"),
                HEDDLE,
                HEDDLE);
        signInLink = cluster.heddle("console").succeeds().out().strip();
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void arriveAsAVisitor() {
        browser.driver.get(cluster.console() + "health");
        browser.driver.executeScript("localStorage.clear()");
        browser.errors();
        browser.driver.get(cluster.console().toString());
    }

    @AfterEach
    void nothingFailedOrLoadedFromOutside() {
        assertThat(browser.errors()).isEmpty();
    }

    private static void signIn() {
        browser.driver.get(signInLink);
        browser.awaitText("header", "Sign out");
        assertThat(browser.driver.getCurrentUrl()).doesNotContain("token");
    }

    private static void type(CharSequence... keys) {
        new Actions(browser.driver).sendKeys(keys).perform();
    }

    @Test
    void whereReadingIsClosedAUsersLinkOpensThePagesUntilTheySignOut() throws Exception {
        Map<String, String> keys =
                Map.of("hadoop.http.authentication.simple.anonymous.allowed", "false", "yarn.admin.acl", "boss");
        try (TestCluster closed = TestCluster.start(Files.createDirectory(folder.resolve("closed")), keys, HEDDLE)) {
            String token = closed.heddle("token", "create", "browser", "--user", "ana")
                    .succeeds()
                    .out()
                    .strip();
            browser.driver.get(closed.console().toString());
            browser.awaitText("main", "only for signed-in users");

            browser.driver.get(
                    closed.start("console", Map.of("HEDDLE_TOKEN", token), List.of(Checkout.LAUNCHER, "console"))
                            .succeeds()
                            .out()
                            .strip());
            browser.awaitText("header", "ana", "Sign out");
            browser.driver.get(closed.console() + "labels");
            browser.awaitText("header", "ana");
            browser.awaitText("h1", "Labels");
            assertThat(browser.find("main form").isDisplayed()).isFalse();
            browser.photograph("signed-in");

            browser.find("#sign-out").click();
            browser.awaitText("main", "only for signed-in users");
            browser.driver.get("about:blank");
            assertThat(browser.errors()).allMatch(error -> error.contains("401"));
        }
    }

    @Test
    void aLateAnswerToAVisitorDoesNotSignOutWhoeverHasOpenedALinkSince() {
        // Signed in first, which shows that the page's own check has ended.
        signIn();
        browser.driver.get(cluster.console() + "labels");
        browser.awaitText("header", "Sign out");
        browser.driver.executeScript("""
                localStorage.clear();
                document.getElementById("sign-out").hidden = true;
                const fetchNow = fetch;
                fetch = (...call) => {
                  fetch = fetchNow;
                  const reply = fetchNow(...call).then(sent => sent.json());
                  return new Promise(resolve => window.answer = () => resolve(reply))
                      .then(visitor => ({ok: true, json: async () => visitor}))
                      .finally(() => setTimeout(() => document.body.id = "answered"));
                };
                dispatchEvent(new Event("hashchange"));
                """);
        browser.driver.executeScript("location.hash = new URL(arguments[0]).hash", signInLink);
        browser.awaitText("header", "Sign out");

        browser.driver.executeScript("answer()");

        browser.awaitText("#answered header", "Sign out");
        assertThat(browser.find("#message").getText()).isEmpty();
        assertThat(browser.driver.executeScript("return localStorage.token")).isNotNull();
    }

    @Test
    void aFailedJobsCauseIsFoundByKeyboardAndComesFirst() throws Exception {
        cluster.heddle(
                        "run",
                        "--name",
                        "nightly <b>report</b>",
                        "--",
                        "sh",
                        "-c",
                        "echo 'java.io.FileNotFoundException: /data/<img src=x>' >&2; exit 3")
                .exits(1);
        browser.awaitText(".notices", "nightly <b>report</b>", "has failed");

        type("/", "NIGHTLY", Keys.ENTER);
        browser.until(() -> browser.find("td.name a").sendKeys(Keys.ENTER));

        browser.awaitText("main section", "Why it failed", "status 3", "FileNotFoundException: /data/<img src=x>");
        browser.photograph("failed");
    }

    @Test
    void aJobSaysWhyItWaitsAndAnEditOfItsQueueFreesIt() throws Exception {
        Program run = cluster.heddle("run", "--name", "too big", "--queue", "small", "--memory", "1g", "--", "true");
        browser.driver.get(cluster.console() + "cluster/app/" + WordCountJob.applicationOf(run));
        browser.awaitText("#why", "Queue root.small may hold 1 GB", "maxResources");
        browser.photograph("waiting");
        browser.click("Queues");
        browser.awaitText(".queues", "small");
        browser.photograph("queues");
        browser.click("Edit");
        browser.awaitText("main", "Changes need a signed-in user");

        signIn();
        browser.click("Queues");
        browser.click("Edit");
        browser.awaitText("form.card", "queues.xml");
        String text = browser.find("#draft").getDomProperty("value");
        assertThat(browser.driver.findElements(By.id("apply"))).isEmpty();
        browser.find("#draft").clear();
        browser.find("#draft").sendKeys(text.replace("1024mb", "3072mb"));
        browser.driver.executeScript("""
                document.body.addEventListener("signed-in", () => window.draftIsLost = true);
                document.getElementById("sign-out").hidden = true;
                location.hash = "main";
                """);
        browser.awaitText("header", "Sign out");
        assertThat(browser.driver.executeScript("return window.draftIsLost")).isNull();
        browser.click("Show the plan");
        browser.awaitText("#plan", "root.small", "3 GB", WordCountJob.applicationOf(run));
        browser.photograph("plan");
        assertThat(cluster.operations().queues().children())
                .extracting(QueueView::maximum)
                .anyMatch(maximum -> maximum.memoryMb() == 1024);
        browser.driver.executeScript("heddle.say = text => sessionStorage.said = text");
        browser.click("Apply");

        run.succeeds();
        browser.awaitText(".queues", "small");
        assertThat(browser.driver.executeScript("return sessionStorage.said")).isEqualTo("");
    }

    @Test
    void aLogIsFollowedAndSearchedWhileItsJobRuns() throws Exception {
        Path gate = folder.resolve("log-gate");
        Program run = cluster.heddle(
                "run",
                "-n",
                "2",
                "--",
                "sh",
                "-c",
                "echo early $HEDDLE_INDEX; until [ -e $0 ]; do sleep 0.1; done; echo '<i>late</i>' $HEDDLE_INDEX; sleep 600",
                gate);
        browser.driver.get(cluster.console() + "applications/" + WordCountJob.applicationOf(run));
        browser.click("Logs");
        browser.awaitText("#log", "early 0", "early 1");

        Files.createFile(gate);
        browser.awaitText("#log", "<i>late</i> 0", "<i>late</i> 1");
        browser.photograph("logs");
        browser.find("input[name=text]").sendKeys("</I> 1", Keys.ENTER);
        browser.awaitText("#log mark", "</i> 1");
        assertThat(browser.find("#log").getText()).doesNotContain("early 0");
        run.interrupt();
    }

    @Test
    void theFleetsTableRefreshesInPlace() throws Exception {
        signIn();
        browser.driver.get(cluster.console() + "fleet");
        browser.awaitText("#targets", "There are no targets");
        browser.driver.executeScript("document.querySelector('#targets').dataset.old = 'yes'");

        browser.awaitText("#targets:not([data-old])", "There are no targets");
        assertThat(browser.driver.executeScript("return document.querySelectorAll('main').length"))
                .isEqualTo(1L);
    }

    @Test
    void aRefreshThatArrivesInTheMiddleOfAClickIsPassedOver() {
        browser.driver.get(cluster.console() + "nodes");
        browser.driver.executeScript("""
                const send = XMLHttpRequest.prototype.send;
                XMLHttpRequest.prototype.send = function (body) {
                  window.release = () => send.call(this, body);
                };
                document.addEventListener("htmx:afterRequest", () => document.body.id = "answered");
                """);
        browser.until(() -> assertThat(browser.driver.executeScript("return 'release' in window"))
                .isEqualTo(true));
        new Actions(browser.driver).clickAndHold(browser.find(".live td a")).perform();

        browser.driver.executeScript("release()");
        browser.until(() -> browser.find("#answered"));
        new Actions(browser.driver).release().perform();

        browser.awaitText("#node", "Rack");
    }

    @Test
    void anOperatorWorksInAShellWhichIsRecorded() throws Exception {
        Program run = cluster.heddle("run", "--", "sleep", "600");
        String id = WordCountJob.applicationOf(run);
        ContainerView task = eventually()
                .until(
                        () -> cluster.containers(id),
                        all -> all.size() == 2 && all.get(1).state() == ContainerView.State.RUNNING)
                .get(1);
        signIn();
        browser.driver.get(cluster.console() + "containers/" + task.id() + "/shell");
        browser.click("Open a shell");
        browser.awaitText("#shell-status", "Connected");

        type("echo in $CONTAINER_ID on $(tty | cut -c1-8) at $(stty size)", Keys.ENTER);
        browser.until(() -> {
            Object size = browser.driver.executeScript("const t = terminal.terminal; return t.rows + ' ' + t.cols");
            assertThat(
                            browser.driver.executeScript(
                                    "const b = terminal.terminal.buffer.active; return Array.from({length: b.length}, (_, y) => b.getLine(y).translateToString()).join()"))
                    .asString()
                    .contains("in " + task.id() + " on /dev/pts at " + size);
        });
        browser.photograph("shell");
        type("exit 7", Keys.ENTER);
        browser.awaitText("#shell-status", "exit 7");

        browser.click(task.id());
        browser.awaitText("#shells", task.id(), "127.0.0.1", "Allowed");
        browser.click("Kill");
        browser.driver.switchTo().alert().accept();
        run.exits(1);
    }

    @Test
    void aRunningSparkJobsOwnPageOpensThroughTheProxy() throws Exception {
        Path gate = folder.resolve("spark-gate");
        WordCountJob job = new WordCountJob(cluster, 2);
        Program client = job.startSpark("spark.test.gate=" + gate);
        String id = WordCountJob.applicationOf(client);
        eventually().until(() -> Files.exists(Path.of(gate + ".waiting")));
        for (String page : new String[] {
            "",
            "applications",
            "nodes",
            "nodes/" + cluster.containers(id).get(0).node(),
            "labels",
            "trace?subject=" + id,
            "applications/" + id
        }) {
            browser.driver.get(cluster.console() + page);
            browser.photograph(page.isEmpty() ? "overview" : page.replaceFirst("s/.*|\\?.*", ""));
        }
        browser.find("#theme").click();
        assertThat(browser.find("html").getDomAttribute("data-theme")).isEqualTo("dark");
        browser.photograph("application-dark");
        assertThat(browser.errors()).isEmpty();

        browser.click("Its own page");
        browser.awaitText("body", "Spark Jobs", "Active Jobs");
        assertThat(browser.driver.getCurrentUrl())
                .contains("/proxy/" + id)
                .doesNotContain(cluster.console().toString());
        browser.driver.findElement(By.linkText("Executors")).click();
        browser.awaitText("#active-executors-table", "driver");
        browser.photograph("spark");
        browser.driver.get(cluster.console() + "applications");
        browser.errors();

        Files.createFile(gate);
        client.succeeds();
    }
}
