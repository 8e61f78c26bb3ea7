package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.PuppetJob.SECOND_MAP;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.TestCluster.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KerberisedBorrowingIT {
    private static final String PROXIED_GROUPS = "hadoop.proxyuser.rm.groups";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void aHomeBorrowsOnlyForTheUsersThatTheLenderLetsItActFor() throws Exception {
        Kdc kdc = new Kdc(folder);
        Map<String, String> west = BorrowingIT.member(folder, "west");
        west.put(PROXIED_GROUPS, "guests");
        try (TestCluster lender = TestCluster.kerberised(Files.createDirectory(folder.resolve("west")), kdc, west);
                TestCluster home = TestCluster.kerberised(
                        Files.createDirectory(folder.resolve("east")), kdc, BorrowingIT.member(folder, "east"))) {
            lender.startManager(HEDDLE);
            Node lenderNode = lender.startNode(Map.of());
            home.startManager(HEDDLE);
            Node homeNode = home.startNode(BorrowingIT.SMALL);

            PuppetJob job =
                    new PuppetJob(home, 2).hold(FIRST_MAP).hold(SECOND_MAP).start();
            eventually()
                    .untilAsserted(() -> assertThat(
                                    home.heddle("why", job.id()).succeeds().out())
                            .contains("may not borrow for user \"alice\"", "hadoop.proxyuser.rm"));

            StockCalls.set(lender.conf().resolve("core-site.xml"), PROXIED_GROUPS, "staff");
            lender.actAs("admin")
                    .yarn("rmadmin", "-refreshSuperUserGroupsConfiguration")
                    .succeeds();
            lender.actAs("alice");
            assertThat(new String[] {
                        job.awaitStart(FIRST_MAP).node(),
                        job.awaitStart(SECOND_MAP).node()
                    })
                    .containsExactlyInAnyOrder(homeNode.id(), lenderNode.id());
            job.release(FIRST_MAP);
            job.release(SECOND_MAP);

            job.assertSucceeds();
            lender.assertSucceeds(job.id());
            assertThat(lender.application(job.id()).user()).isEqualTo("alice");

            assertLiveOutputAndShellOfABorrowedContainer(home);
        }
    }

    /** The lender's agent takes neither the home's pass nor its ticket. */
    private void assertLiveOutputAndShellOfABorrowedContainer(TestCluster home) throws Exception {
        Path gate = folder.resolve("gate");
        Program run = home.heddle(
                "run",
                "--memory",
                "1536m",
                "--",
                "sh",
                "-c",
                "echo awake in $CONTAINER_ID; until [ -e $0 ]; do sleep 0.2; done",
                gate);
        String container = run.awaitOutput("awake in (container_e1000_\\S+)\n");

        assertThat(home.heddle("logs", WordCountJob.applicationOf(run))
                        .succeeds()
                        .out())
                .contains("awake in");
        assertThat(home.heddle("shell", container).refuses(1)).contains("--cluster west");
        home.heddle("shell", "--cluster", "west", container).succeeds();
        Files.createFile(gate);
        run.succeeds();
    }
}
