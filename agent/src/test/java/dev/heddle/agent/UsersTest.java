package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.services.LocalPaths;
import dev.heddle.agent.users.Identity;
import dev.heddle.agent.users.OwnersFiles;
import dev.heddle.agent.users.Users;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Containers under accounts that every Debian machine has. */
class UsersTest extends NodeTest {
    /** The build's jars may be private to root, as an installation's must not be. So the classes are loaded as root first. */
    @BeforeAll
    static void loadClasses(@TempDir Path dir) throws Exception {
        assumeTrue(Identity.ofAgent().uid() == 0, "becoming another user needs root");
        try (TestNode plain = new TestNode(dir)) {
            Path file = Files.writeString(plain.path("file"), "text");
            Master master = plain.start().application();
            plain.end(master.container("true")
                    .with("file", file, LocalResourceType.FILE, LocalResourceVisibility.PUBLIC)
                    .start());
        }
    }

    @BeforeEach
    void runAsUsers() throws IOException {
        Files.writeString(
                node.path("container-executor.cfg"),
                "min.user.id=1000\nbanned.users=bin\nallowed.system.users=daemon,games,bin,root\n");
        node.set(
                        "yarn.nodemanager.container-executor.class",
                        "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor")
                .set("yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users", false);
    }

    private Path secret() throws IOException {
        return Files.setPosixFilePermissions(
                Files.writeString(node.path("secret"), "root's own"), PosixFilePermissions.fromString("rw-r-----"));
    }

    @Test
    void eachUserHasAnAccountOfItsOwnAndCannotReadAnothersFiles() throws Exception {
        Master daemon = node.start().application("daemon");
        ContainerId first = daemon.start("echo $(id -un) $HADOOP_TOKEN_FILE_LOCATION; exec sleep 60");
        String[] said = node.output(first).split(" ");
        assertThat(said[0]).isEqualTo("daemon");

        Master.Launch nosy = node.application("games")
                .container("for each in %s %s %s common; do cat $each >/dev/null 2>&1; printf $?; done; echo"
                        .formatted(said[1], node.logDir(first).resolve("stdout"), node.path("data/agent/format")));
        nosy.with(
                "common",
                Files.writeString(node.path("common"), ""),
                LocalResourceType.FILE,
                LocalResourceVisibility.PUBLIC);
        assertThat(node.end(nosy.start()).getDiagnostics()).isEmpty();
        assertThat(node.output(nosy.id)).isEqualTo("1110");

        node.finish(daemon);
        TestNode.eventually().until(() -> Files.notExists(node.path("local/usercache/daemon/appcache/" + daemon.id)));
    }

    @Test
    void unlessTheSiteLiftsTheLimitEverybodyIsNobody() throws Exception {
        node.unset("yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users")
                .start();
        assertThat(node.output(node.application("alice").start("id -un"))).isEqualTo("nobody");
    }

    @Test
    void usersWhoMayNotRunAreToldWhy() throws Exception {
        node.start();
        Map<String, String> reasons = Map.of(
                "no-such-user",
                "has no user",
                "1",
                "has no user",
                "--help",
                "has no user",
                "bin",
                "banned.users",
                "mail",
                "min.user.id is 1000",
                "root",
                "whose id is 0");
        for (Map.Entry<String, String> reason : reasons.entrySet()) {
            assertThat(node.end(node.application(reason.getKey()).start("true")).getDiagnostics())
                    .contains(reason.getValue());
        }
    }

    @Test
    void aResourceIsReadWithItsUsersRights() throws Exception {
        Master.Launch launch = node.start()
                .application("daemon")
                .container("cat loot")
                .with("loot", secret(), LocalResourceType.FILE, LocalResourceVisibility.PRIVATE);
        assertThat(node.end(launch.start()).getDiagnostics()).contains("cannot localise", "Permission denied");
    }

    @Test
    void aUsersLinksLeadTheAgentNowhere() throws Exception {
        Path precious = Files.createDirectories(node.path("precious/appcache"));
        Files.writeString(
                Files.createDirectories(precious.resolve("application_1000_0001"))
                        .resolve("file"),
                "");
        Master master = node.start().application("daemon");
        ContainerId id = master.start(
                "ln -s %s $LOG_DIRS/loot; ln -s %1$s $LOCAL_USER_DIRS/file.out; echo mine >$LOCAL_USER_DIRS/own; cd $LOCAL_USER_DIRS; mv appcache old; ln -s %s appcache"
                        .formatted(secret(), precious));
        assertThat(node.end(id).getExitStatus()).isZero();
        assertThat(node.get("/node/containerlogs/" + id + "/daemon/loot").statusCode())
                .isEqualTo(404);
        node.finish(master);
        TestNode.eventually()
                .until(() -> node.get("/ws/v1/node/apps/" + master.id).statusCode() == 404);

        AgentConfig config = AgentConfig.read(node.settings());
        Disks disks = new Disks(config.disks(), Disks.Space::of);
        UserFiles files = new OwnersFiles(
                node.hadoop(), new Users(config.isolation().users().orElseThrow()), disks);
        LocalPaths shuffle = new LocalPaths(disks, files);
        assertThat(Path.of(shuffle.getLocalPathForRead("usercache/daemon/own").toString()))
                .hasContent("mine");
        assertThatThrownBy(() -> shuffle.getLocalPathForRead("usercache/daemon/file.out"))
                .hasMessageContaining("not a plain file of its user's");
        assertThatThrownBy(() ->
                        files.delete(new Account("daemon"), node.path("local/usercache/daemon/appcache/" + master.id)))
                .isInstanceOf(IOException.class);
        assertThat(precious.resolve("application_1000_0001/file")).exists();
    }

    @Test
    void aLogThatTheAgentHasPinnedIsStillServedAndOneWithAnotherNameIsNot() throws Exception {
        ContainerId id = node.start().application("daemon").start("echo >own; ln own $LOG_DIRS/hard; " + LINGER);
        node.output(id);
        AgentConfig config = AgentConfig.read(node.settings());
        UserFiles files = new OwnersFiles(
                node.hadoop(),
                new Users(config.isolation().users().orElseThrow()),
                new Disks(config.disks(), Disks.Space::of));
        for (String log : List.of("stdout", "hard")) {
            files.pin(node.logDir(id).resolve(log));
        }

        assertThat(node.get("/node/containerlogs/" + id + "/daemon/stdout").statusCode())
                .isEqualTo(200);
        assertThat(node.get("/node/containerlogs/" + id + "/daemon/hard").statusCode())
                .isEqualTo(404);
    }

    @Test
    void aShellAndItsTerminalAreTheContainersUsers() throws Exception {
        ContainerId id = node.start().application("daemon").start(LINGER);

        Visitor.of(node, id, true)
                .type("echo $(id -un) $(umask) >/dev/stderr\n")
                .sees("daemon 0027");
    }
}
