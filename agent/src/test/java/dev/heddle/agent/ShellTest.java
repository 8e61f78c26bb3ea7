package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.shell.Farewell;
import dev.heddle.yarn.shell.Ticket;
import dev.heddle.yarn.token.SigningKey;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;

class ShellTest extends NodeTest {
    private static final String SAY_PID = "echo pid=$$.\n";
    private static final String PID = "pid=(\\d+)\\.";

    private ContainerId running() throws Exception {
        ContainerId id = node.start().application().start(LINGER);
        node.output(id);
        return id;
    }

    private String refusal(String ticket) throws Exception {
        Farewell farewell = Visitor.with(node, ticket, true).farewell();
        assertThat(farewell.code()).isEqualTo(4000);
        return farewell.reason();
    }

    @Test
    void itIsATerminalWithASizeJobControlAndAnExitStatus() throws Exception {
        ContainerId id = running();
        Visitor visitor = Visitor.of(node, id, true);
        visitor.sees(id + "[#$] ");
        visitor.type("echo $TERM $(stty size)\n").sees("xterm-256color 24 80");
        visitor.order("{\"columns\":132,\"rows\":43}").type("stty size\n").sees("43 132");

        visitor.type("sh -c 'echo nap$((1+1)); exec sleep 50'\n").sees("nap2");
        visitor.type("\032").sees("Stopped");
        visitor.type("kill %1; sh -c 'echo nap$((1+2)); exec sleep 600'\n").sees("nap3");
        visitor.type("\003").sees("\\^C");
        visitor.type("echo status=$?\n").sees("status=130");

        assertThat(visitor.type("kill -9 %1; wait; exit 7\n").farewell()).isEqualTo(new Farewell(1000, "exit 7"));
        assertThat(node.manager.completions).isEmpty();
    }

    @Test
    void itHasTheContainersFolderAndEnvironmentAndNoneOfTheAgents() throws Exception {
        String describe =
                "echo $(pwd; env | grep -v -e ^_= -e ^SHLVL= -e ^OLDPWD= -e ^JVM_PID= -e ^HISTFILE= -e ^HEDDLE_SHELL= | sort)";
        Master.Launch launch = node.start().application().container(describe + "; exec sleep 60");
        launch.environment.put("GREETING", "hello from $USER");
        String own = node.output(launch.start());

        assertThat(Visitor.run(node, launch.id, describe)).isEqualTo(own).contains("GREETING=hello from alice");
    }

    @Test
    void withoutATerminalBytesPassUnchangedToTheirEnd() throws Exception {
        Visitor visitor = Visitor.of(node, running(), false)
                .type("exec od -An -tx1\n")
                .type("\003\004\r\n")
                .order("{\"end\":true}");

        assertThat(visitor.farewell()).isEqualTo(Farewell.exited(0));
        assertThat(visitor.screen()).isEqualTo(" 03 04 0d 0a\n");
    }

    @Test
    void itEndsWithItsContainer() throws Exception {
        ContainerId id = node.start().application().start(waitFor("go"));
        Visitor visitor = Visitor.of(node, id, true).type(SAY_PID);
        String pid = visitor.sees(PID);
        Files.createFile(node.path("go"));

        assertThat(visitor.farewell()).isEqualTo(new Farewell(4001, "The container has ended."));
        assertThat(TestNode.isRunning(pid)).isFalse();
        assertThat(node.end(id).getExitStatus()).isZero();
        assertThat(refusal(Visitor.signed(node, Visitor.ticket(node, id, Instant.now()))))
                .contains("not running");
    }

    @Test
    void whatItStartedDiesWhenItsClientVanishesAndTheContainerLivesOn() throws Exception {
        ContainerId id = running();
        Visitor visitor =
                Visitor.of(node, id, true).type("setsid -f sh -c 'trap \"\" HUP TERM; echo pid=$$.; exec sleep 600'\n");
        String pid = visitor.sees(PID);
        visitor.vanish();

        eventually().until(() -> !TestNode.isRunning(pid));
        assertThat(TestNode.isRunning(node.output(id))).isTrue();
    }

    @Test
    void itsMemoryCountsAsTheContainers() throws Exception {
        node.set("yarn.nodemanager.pmem-check-enabled", true).set("yarn.nodemanager.container-monitor.interval-ms", 50);
        Master.Launch launch = node.start().application().container(LINGER);
        launch.memoryMb = 32;
        Visitor visitor = Visitor.of(node, launch.start(), true).type("dd if=/dev/zero bs=100M count=1 | sleep 60\n");

        assertThat(node.end(launch.id).getExitStatus()).isEqualTo(-104);
        assertThat(visitor.farewell().reason()).isEqualTo("The container has ended.");
    }

    @Test
    void aTicketIsGoodOnceOnOneNodeForAMinute() throws Exception {
        ContainerId id = running();
        Visitor.run(node, id, "true");
        String good = Visitor.signed(node, Visitor.ticket(node, id, Instant.now()));
        Ticket elsewhere = new Ticket(UUID.randomUUID(), id.toString(), "other:1", "alice", "", Instant.now());
        Ticket fresh = Visitor.ticket(node, id, Instant.now());

        assertThat(refusal("")).contains("no ticket");
        assertThat(refusal("2" + good.substring(1))).contains("version 2");
        assertThat(refusal(fresh.signed(
                        new SigningKey("HmacSHA1", node.manager.keyId, ByteString.copyFromUtf8("another key")))))
                .contains("not signed");
        assertThat(refusal(Visitor.signed(node, elsewhere))).contains("another node");
        assertThat(refusal(Visitor.signed(
                        node, Visitor.ticket(node, id, Instant.now().minusSeconds(61)))))
                .contains("expired");
        Visitor.with(node, good, true).type(SAY_PID).sees(PID);
        assertThat(refusal(good)).contains("has been used");
    }

    @Test
    void theNextAgentOpensShellsInAnAdoptedContainerButTakesNoOldTicket() throws Exception {
        node.set("yarn.nodemanager.recovery.supervised", true);
        ContainerId id = running();
        Visitor.run(node, id, "true");
        String ticket = Visitor.signed(node, Visitor.ticket(node, id, Instant.now()));
        Visitor visitor = Visitor.with(node, ticket, true).type(SAY_PID);
        String pid = visitor.sees(PID);
        node.stop();

        assertThat(visitor.farewell().reason()).isEqualTo("The agent is stopping.");
        eventually().until(() -> !TestNode.isRunning(pid));
        node.start();
        assertThat(refusal(ticket)).contains("before the agent started");
        assertThat(Visitor.run(node, id, "echo $CONTAINER_ID")).isEqualTo(id.toString());
    }

    @Test
    void theirNumberAndIdleTimeAreLimited() throws Exception {
        node.set("heddle.agent.shell.max-open", 1).set("heddle.agent.shell.idle-seconds", 2);
        ContainerId id = running();
        Visitor first = Visitor.of(node, id, true).type("while sleep 0.1; do echo tick$((1+1)); done\n");
        first.sees("tick2");

        assertThat(Visitor.of(node, id, true).farewell().reason()).contains("limit of 1 shells");
        assertThat(first.type("\003").farewell().reason()).contains("after 2 s with no input or output");
        assertThat(Visitor.run(node, id, "echo again")).isEqualTo("again");
    }

    @Test
    void aWrongTextFrameEndsItWithTheReason() throws Exception {
        assertThat(Visitor.of(node, running(), true).order("ls").farewell().reason())
                .contains("Send input in binary frames");
    }

    @Test
    void aClientThatPausesHoldsUpTheShellAndLosesNothing() throws Exception {
        node.startProcess();
        ContainerId id = node.application().start(LINGER);
        Visitor visitor = Visitor.of(node, id, false);
        visitor.pause();
        visitor.type("head -c 200M /dev/zero; touch %s; exit 3\n".formatted(node.path("written")));

        eventually()
                .during(Duration.ofSeconds(1))
                .until(() -> visitor.received.get() > 0 && Files.notExists(node.path("written")));
        visitor.resume();
        assertThat(visitor.farewell()).isEqualTo(Farewell.exited(3));
        assertThat(visitor.received).hasValue(200L << 20);
    }

    @Test
    void aClientThatDoesNotReadKeepsNoShellOfAnEndedContainer() throws Exception {
        Master master = node.start().application();
        ContainerId id = master.start(LINGER);
        Visitor visitor = Visitor.of(node, id, false);
        visitor.pause();
        visitor.type("head -c 200M /dev/zero\n");
        eventually()
                .until(() -> visitor.received.get() > 0
                        && node.get("/metrics").body().contains("heddle_agent_shells 1.0"));
        master.stop(id);

        eventually().until(() -> node.get("/metrics").body().contains("heddle_agent_shells 0.0"));
    }

    @Test
    void aShellThatCannotStartSaysWhy() throws Exception {
        ContainerId id = node.start().application().start("rm .heddle-shell; " + LINGER);
        node.output(id);

        assertThat(Visitor.of(node, id, true).farewell().reason()).contains("has deleted its .heddle-shell");
    }
}
