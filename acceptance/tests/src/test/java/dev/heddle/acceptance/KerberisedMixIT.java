package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.Maker.STOCK;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jersey.api.client.ClientHandlerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.yarn.applications.distributedshell.DSConstants;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Under Kerberos too, a site can swap its manager first or its nodes first. */
@Tag("slow")
class KerberisedMixIT {
    private static final Duration TOKEN_LIFE = Duration.ofSeconds(30);

    /** Distributed shell 3.4.2 catches this exception of Jersey 1, which Hadoop no longer has. */
    private static final String JERSEY = ClassUtil.findContainingJar(ClientHandlerException.class);

    private static final String CLASS_PATH = String.join(",", "$HADOOP_CONF_DIR", JERSEY, Checkout.HADOOP_JARS);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    /** With no libhadoop, a NodeManager can neither upload a log nor send one. It can list them. */
    @Test
    void aStockNodeUnderHeddlesManager() throws Exception {
        Map<String, String> keys =
                Map.of("yarn.log-aggregation-enable", "false", "yarn.application.classpath", CLASS_PATH);
        try (TestCluster cluster = TestCluster.kerberised(folder, keys)) {
            cluster.startManager(HEDDLE);
            cluster.startAgent(STOCK);

            Program shell = startShell(cluster);
            String id = WordCountJob.applicationOf(shell);
            awaitBothContainers();
            assertThat(cluster.heddle("logs", "--file", "prelaunch.err", id)
                            .succeeds()
                            .err())
                    .doesNotContain("agent");
            finish(shell);
        }
    }

    /** The job's own token cannot be renewed past its life, so only the fresh one that the manager sends can upload the logs. */
    @Test
    void heddlesAgentUnderAStockManager() throws Exception {
        Map<String, String> keys = Map.of(
                "dfs.namenode.delegation.token.max-lifetime",
                String.valueOf(TOKEN_LIFE.toMillis()),
                "yarn.resourcemanager.proxy-user-privileges.enabled",
                "true",
                "yarn.application.classpath",
                CLASS_PATH);
        try (TestCluster cluster = TestCluster.kerberisedWithHdfs(folder, TOKEN_LIFE, keys)) {
            cluster.startManager(STOCK);
            Program agent = cluster.startAgent(HEDDLE);

            Program shell = startShell(cluster);
            String id = WordCountJob.applicationOf(shell);
            Thread.sleep(TOKEN_LIFE.toMillis());
            awaitBothContainers();
            finish(shell);

            agent.awaitOutput("Uploaded logs of " + id);
            cluster.hdfs().awaitOutput("ugi=alice \\(auth:\\w+\\) via rm/.*cmd=create\tsrc=/logs/alice/");
            assertThat(cluster.yarn("logs", "-applicationId", id).succeeds().out())
                    .contains("\ncontainer_");
        }
    }

    private Program startShell(TestCluster cluster) throws IOException {
        Path script = Files.writeString(folder.resolve("task.sh"), """
                echo $CONTAINER_ID | tee -a ${0%/*}/ran
                until [ -e ${0%/*}/gate ]; do sleep 0.2; done
                """);
        String jar = ClassUtil.findContainingJar(DSConstants.class);
        return cluster.client(
                "shell",
                Map.of(),
                List.of(jar, JERSEY, Checkout.HADOOP_JARS),
                DSConstants.class.getPackageName() + ".Client",
                "-jar",
                jar,
                "-num_containers",
                "2",
                "-master_memory",
                "512",
                "-container_memory",
                "256",
                "-shell_command",
                "sh " + script);
    }

    private void awaitBothContainers() {
        TestCluster.eventually()
                .ignoreExceptions()
                .until(() -> Files.readAllLines(folder.resolve("ran")).size() == 2);
    }

    private void finish(Program shell) throws Exception {
        Files.createFile(folder.resolve("gate"));
        shell.succeeds();
    }
}
