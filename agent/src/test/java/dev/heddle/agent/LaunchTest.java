package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerSubState;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.junit.jupiter.api.Test;

class LaunchTest extends NodeTest {
    @Test
    void aContainerGetsYarnsEnvironmentAndNoneOfTheAgents() throws Exception {
        node.set("yarn.nodemanager.local-dirs", node.path("a") + ", file://" + node.path("b"))
                .set("yarn.nodemanager.admin-env.SITE", "x,y")
                .start();
        Master master = node.application("o'brien $(id)");
        Master.Launch launch = master.container("env; [ -d tmp ] && [ $JVM_PID = $$ ] && echo OK=yes");
        launch.environment.put("CONTAINER_ID", "mine");
        ContainerId id = launch.start();

        assertThat(node.end(id).getExitStatus()).isZero();
        String cache = "/usercache/o'brien $(id)/appcache/" + master.id;
        assertThat(node.output(id).lines())
                .contains(
                        "OK=yes",
                        "CONTAINER_ID=" + id,
                        "NM_HOST=" + node.id().getHost(),
                        "NM_PORT=" + node.id().getPort(),
                        "NM_HTTP_PORT=" + node.registration().getHttpPort(),
                        "LOCAL_DIRS=" + node.path("a") + cache + "," + node.path("b") + cache,
                        "LOG_DIRS=" + node.logDir(id),
                        "USER=o'brien $(id)",
                        "HOME=/home/",
                        "HADOOP_CONF_DIR=" + node.dir,
                        "SITE=x,y")
                .anyMatch(line -> line.startsWith("JAVA_HOME=/"))
                .noneMatch(line -> line.startsWith("MAVEN_"));
    }

    @Test
    void valuesAreExpandedInOrderOfReferenceAndTheCommandIsParsedTwice() throws Exception {
        Master.Launch launch = node.start().application().container("");
        launch.environment.putAll(Map.of(
                "A", "{{B}}<CPS>${C}<CPS>$UNSET",
                "B", "b$C",
                "C", "c",
                "LOOP", "1$LOOP",
                "JSON", "{'k':'v'}"));
        launch.command = "echo $A $LOOP \\\"$JSON\\\" '<ADD_OPENS>' \\$B > <LOG_DIR>/stdout";
        ContainerId id = launch.start();

        assertThat(node.output(id))
                .startsWith("bc:c: 1 {'k':'v'} --add-opens=java.base/java.lang=")
                .endsWith(" bc");
    }

    @Test
    void theTokensFileIsPrivateAndHoldsWhatTheMasterSentAndTheContainersId() throws Exception {
        Credentials sent = new Credentials();
        sent.addSecretKey(new Text("secret"), new byte[] {1, 2, 3});
        sent.addSecretKey(new Text("heddle.container"), new Text("the master's own id").copyBytes());
        DataOutputBuffer bytes = new DataOutputBuffer();
        sent.writeTokenStorageToStream(bytes);
        Path copy = node.path("tokens");
        Master master = node.start().application();
        Master.Launch launch = master.container("cp -p $HADOOP_TOKEN_FILE_LOCATION " + copy);
        launch.tokens = ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength());
        node.end(launch.start());

        Credentials read = Credentials.readTokenStorageFile(copy.toFile(), new Configuration(false));
        assertThat(read.getSecretKey(new Text("secret"))).containsExactly(1, 2, 3);
        assertThat(new Text(read.getSecretKey(new Text("heddle.container")))).hasToString(launch.id.toString());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
                .endsWith("------");
        assertThat(node.output(master.start("head -c 4 container_tokens; echo")))
                .isEqualTo("HDTS");
    }

    @Test
    void mapReducesLoggingFileIsPutLastOnTheClassPath() throws Exception {
        Master.Launch launch = node.start().application().container("");
        launch.environment.put("CLASSPATH", "site");
        launch.command = ": -Dlog4j.configuration=container-log4j.properties;"
                + " grep -c '^log4j.appender.[A-Za-z]*=' ${CLASSPATH#site:}/container-log4j.properties ><LOG_DIR>/stdout";

        assertThat(node.output(launch.start())).isEqualTo("4");
    }

    @Test
    void aFailureQuotesTheLogThatHoldsItsCause() throws Exception {
        ContainerStatus end = node.end(node.start().application().start("""
                echo 'all is well' > $LOG_DIRS/jobmanager.log
                echo 'Exception in thread "main" java.lang.IllegalStateException: no config' > $LOG_DIRS/jobmanager.err
                exit 2
                """));

        assertThat(end.getExitStatus()).isEqualTo(2);
        assertThat(end.getDiagnostics()).isEqualTo("""
                The container exited with code 2.
                From jobmanager.err:
                  Exception in thread "main" java.lang.IllegalStateException: no config""");
    }

    @Test
    void aMissingCommandIsNamed() throws Exception {
        Master.Launch launch = node.start().application().container("");
        launch.command = "no-such-program";
        ContainerStatus end = node.end(launch.start());

        assertThat(end.getExitStatus()).isEqualTo(127);
        assertThat(end.getDiagnostics()).contains("no-such-program: command not found");
    }

    @Test
    void aStopKillsTheWholeTreeEvenWhatHidesOrIgnoresIt() throws Exception {
        Master master = node.start().application();
        ContainerId id = master.start("""
                trap '' TERM
                sleep 60 & child=$!
                env -i setsid sleep 60 & unmarked=$!
                orphan=$(setsid sleep 60 >/dev/null & echo $!)
                echo $$ $child $unmarked $orphan
                wait
                """);
        List<String> pids = List.of(node.output(id).split(" "));
        eventually().until(() -> pids.stream().allMatch(TestNode::isRunning));

        assertThat(master.stop(id).getSuccessfullyStoppedContainers()).containsExactly(id);

        assertThat(node.end(id).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
        assertThat(pids).hasSize(4).noneMatch(TestNode::isRunning);
        assertThat(master.stop(id).getFailedRequests()).as("a late stop").isEmpty();
    }

    @Test
    void aStopGivesTimeToTidyUpAndSparesOtherContainers() throws Exception {
        Master master = node.set("yarn.nodemanager.sleep-delay-before-sigkill.ms", 30_000)
                .start()
                .application();
        ContainerId neighbour = master.start(LINGER);
        ContainerId id = master.start("trap 'echo tidied; exit 0' TERM; sleep 60 & echo ready; wait");
        node.output(id);

        node.manager.order(reply -> reply.addAllContainersToCleanup(List.of(id)));

        assertThat(node.end(id).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
        assertThat(node.output(id)).endsWith("tidied");
        assertThat(TestNode.isRunning(node.output(neighbour))).isTrue();
    }

    @Test
    void nothingOutlivesAContainerThatEndsByItself() throws Exception {
        ContainerId id = node.start().application().start("setsid sleep 60 & echo $!");

        assertThat(node.end(id).getExitStatus()).isZero();
        assertThat(TestNode.isRunning(node.output(id))).isFalse();
    }

    @Test
    void signalsArriveFromTheMasterAndFromTheManager() throws Exception {
        Master master = node.start().application();
        ContainerId first = master.start(LINGER);
        ContainerId second = master.start(LINGER);
        node.output(first);
        node.output(second);
        eventually()
                .until(() -> node.manager.lastHeartbeat().getContainersStatuses().stream()
                                .filter(status -> status.getContainerSubState() == ContainerSubState.RUNNING)
                                .count()
                        == 2);

        master.agent()
                .signalToContainer(SignalContainerRequest.newInstance(first, SignalContainerCommand.GRACEFUL_SHUTDOWN));
        node.manager.order(reply -> reply.addAllContainersToSignal(
                List.of(SignalContainerRequest.newInstance(second, SignalContainerCommand.FORCEFUL_SHUTDOWN))));

        assertThat(node.end(first).getExitStatus()).isEqualTo(143);
        assertThat(node.end(second).getExitStatus()).isEqualTo(137);
    }

    @Test
    void aJvmDumpsItsThreadsWhenAskedAndRunsOn() throws Exception {
        Path source = Files.writeString(node.path("Nap.java"), """
                class Nap {
                    public static void main(String[] arguments) throws Exception {
                        System.out.println("up");
                        Thread.sleep(60_000);
                    }
                }
                """);
        Master master = node.start().application();
        ContainerId id = master.start("exec $JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 " + source);
        node.output(id);

        master.agent()
                .signalToContainer(SignalContainerRequest.newInstance(id, SignalContainerCommand.OUTPUT_THREAD_DUMP));

        eventually().until(() -> node.output(id).contains("Nap.main"));
        assertThat(node.manager.completions).isEmpty();
    }

    @Test
    void shuffleDataOutlivesItsContainerAndGoesWithItsApplication() throws Exception {
        Master master = node.start().application();
        Path folder = node.path("local/usercache/alice/appcache/" + master.id);
        Path elsewhere =
                Files.writeString(Files.createDirectory(node.path("elsewhere")).resolve("kept"), "");
        node.end(master.start("mkdir $LOCAL_DIRS/output; mkdir -p ro/ro; chmod 500 ro; ln -s %s link"
                .formatted(elsewhere.getParent())));
        eventually().untilAsserted(() -> assertThat(TestNode.names(folder)).containsExactly("output"));
        ContainerId straggler = master.start(LINGER);

        node.finish(master);

        assertThat(node.end(straggler).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_AFTER_APP_COMPLETION);
        eventually().until(() -> Files.notExists(folder));
        assertThat(elsewhere).exists();
    }

    @Test
    void aMemoryHogIsKilledAndToldWhatSizeWouldDo() throws Exception {
        node.set("yarn.nodemanager.container-monitor.interval-ms", 50).set("yarn.nodemanager.resource.memory-mb", 24);
        Master master = node.start().application();
        Master.Launch modest = master.container(LINGER);
        modest.memoryMb = 16;
        Master.Launch hog = master.container("x=$(head -c 40000000 /dev/zero | tr '\\0' x); sleep 60; true");
        hog.memoryMb = 8;
        modest.start();

        ContainerStatus end = node.end(hog.start());

        assertThat(end.getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_EXCEEDED_PMEM);
        assertThat(end.getDiagnostics())
                .containsPattern("\\d+ MB of 8 MB physical memory used")
                .contains("node ran short", "bash (pid ", "Ask for 128 MB");
        assertThat(TestNode.isRunning(node.output(modest.id))).isTrue();
    }
}
