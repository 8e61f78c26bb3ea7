package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.apache.hadoop.yarn.api.records.LocalResourceType.ARCHIVE;
import static org.apache.hadoop.yarn.api.records.LocalResourceType.FILE;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.APPLICATION;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.PRIVATE;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.PUBLIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.util.FSDownload;
import org.junit.jupiter.api.Test;

class LocalizationTest extends NodeTest {
    private static final String WHERE = "readlink lib/f";

    private Path source(String name, int bytes) throws IOException {
        Path file = Files.write(node.path(name), new byte[bytes]);
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    }

    private String copyOf(Path source, LocalResourceVisibility visibility, Master master) throws Exception {
        ContainerId id =
                master.container(WHERE).with("lib/f", source, FILE, visibility).start();
        node.end(id);
        return node.output(id);
    }

    @Test
    void aCopyIsSharedAsWidelyAsItsVisibilityAllows() throws Exception {
        Path source = source("a file #1.txt", 10);
        assumeTrue(
                FSDownload.isPublic(
                        FileSystem.getLocal(node.hadoop()),
                        new org.apache.hadoop.fs.Path(source.toUri()),
                        FileSystem.getLocal(node.hadoop()).getFileStatus(new org.apache.hadoop.fs.Path(source.toUri())),
                        null),
                "the temporary folder is not open to all");
        Master alice = node.start().application("alice");
        Master aliceAgain = node.application("alice");
        Master bob = node.application("bob");

        assertThat(copyOf(source, PUBLIC, alice))
                .startsWith(node.path("local/filecache") + "/")
                .endsWith("/a file #1.txt")
                .isEqualTo(copyOf(source, PUBLIC, bob));
        assertThat(copyOf(source, PRIVATE, alice))
                .startsWith(node.path("local/usercache/alice/filecache") + "/")
                .isEqualTo(copyOf(source, PRIVATE, aliceAgain))
                .isNotEqualTo(copyOf(source, PRIVATE, bob));
        assertThat(copyOf(source, APPLICATION, alice))
                .contains(alice.id + "/filecache/")
                .isEqualTo(copyOf(source, APPLICATION, alice))
                .isNotEqualTo(copyOf(source, APPLICATION, aliceAgain));
    }

    @Test
    void containersThatStartTogetherFetchOnce() throws Exception {
        Path source = source("big", 8 << 20);
        Master master = node.start().application();
        List<StartContainerRequest> starts = new ArrayList<>();
        List<ContainerId> ids = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Master.Launch launch =
                    master.container("echo ${LOCALIZATION_COUNTERS%,*}").with("f", source, FILE, PRIVATE);
            starts.add(launch.request());
            ids.add(launch.id);
        }

        master.agent().startContainers(StartContainersRequest.newInstance(starts));

        assertThat(ids.stream().map(node::output))
                .containsOnly("8388608,0,1,0", "0,8388608,0,1")
                .containsOnlyOnce("8388608,0,1,0");
    }

    @Test
    void aWildcardLinksEachChild() throws Exception {
        Path folder = Files.createDirectory(node.path("libjars"));
        Files.writeString(folder.resolve("a.jar"), "a");
        Files.writeString(folder.resolve("b.jar"), "b\n");

        ContainerId id = node.start()
                .application()
                .container("cat a.jar b.jar")
                .with("*", folder, FILE, PRIVATE)
                .start();

        assertThat(node.output(id)).isEqualTo("ab");
    }

    @Test
    void aMissingChangedOrNotPublicResourceFailsTheContainerWithItsReason() throws Exception {
        Master master = node.start().application();
        Master.Launch missing = master.container("true").with("f", source("missing", 1), FILE, PRIVATE);
        Files.delete(node.path("missing"));
        Master.Launch changed = master.container("true").with("f", source("changed", 1), FILE, PRIVATE);
        Files.setLastModifiedTime(node.path("changed"), FileTime.fromMillis(0));
        Master.Launch secret = master.container("true").with("f", source("secret", 1), FILE, PUBLIC);
        Files.setPosixFilePermissions(node.path("secret"), PosixFilePermissions.fromString("rw-------"));
        Master.Launch damaged = master.container("true").with("f", source("damaged.zip", 100), ARCHIVE, PRIVATE);

        assertThat(node.end(missing.start()).getDiagnostics()).contains("/missing: it does not exist");
        assertThat(node.end(changed.start()).getDiagnostics())
                .contains("/changed: it changed after the job was submitted");
        assertThat(node.end(secret.start()).getDiagnostics()).contains("/secret: it is marked PUBLIC");
        assertThat(node.end(damaged.start()).getDiagnostics()).contains("/damaged.zip", "ZipException");
        assertThat(node.manager.completions)
                .extracting(ContainerStatus::getExitStatus)
                .containsOnly(ContainerExitStatus.INVALID);
        eventually()
                .until(() -> TestNode.names(node.path("local/usercache/alice/filecache"))
                        .isEmpty());
    }

    @Test
    void aLinkIsNeverMadeInsideAnotherResource() throws Exception {
        Master.Launch launch = node.start()
                .application()
                .container("true")
                .with("lib", Files.createDirectory(node.path("shared")), FILE, PRIVATE)
                .with("lib/planted", source("planted", 1), FILE, PRIVATE);

        assertThat(node.end(launch.start()).getDiagnostics()).contains("through the link 'lib'");
    }

    @Test
    void aboveItsTargetTheCacheEvictsTheOldestCopyThatIsNotInUse() throws Exception {
        Master master = node.set("yarn.nodemanager.localizer.cache.target-size-mb", 1)
                .start()
                .application();
        int third = 340_000;
        String inUse = node.output(master.container(WHERE + "; sleep 60")
                .with("lib/f", source("held", third), FILE, PRIVATE)
                .start());
        String usedAgain = copyOf(source("again", third), PRIVATE, master);
        String oldest = copyOf(source("oldest", third), PRIVATE, master);
        copyOf(node.path("again"), PRIVATE, master);

        String newest = copyOf(source("newest", third), PRIVATE, master);

        assertThat(Path.of(oldest)).doesNotExist();
        assertThat(List.of(inUse, usedAgain, newest)).allMatch(copy -> Files.exists(Path.of(copy)));
    }

    @Test
    void aCopyThatWasDeletedBehindTheAgentsBackIsFetchedAgain() throws Exception {
        Master master = node.start().application();
        Path source = source("f", 1);
        Files.delete(Path.of(copyOf(source, PRIVATE, master)));

        assertThat(Path.of(copyOf(source, PRIVATE, master))).exists();
    }

    @Test
    void aContainerStopsEvenIfItsDownloadHangs() throws Exception {
        Path pipe = node.path("pipe");
        new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor();
        Master master = node.start().application();
        ContainerId hung =
                master.container("true").with("f", pipe, FILE, PRIVATE).start();

        try (OutputStream silent = Files.newOutputStream(pipe)) {
            silent.flush();
            assertThat(node.end(master.start("true")).getExitStatus())
                    .as("a neighbour")
                    .isZero();
            master.stop(hung);
            assertThat(node.end(hung).getExitStatus()).isEqualTo(ContainerExitStatus.KILLED_BY_APPMASTER);
        }
    }
}
