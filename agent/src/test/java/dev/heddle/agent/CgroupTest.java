package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real cgroups, beneath this process's own. */
class CgroupTest {
    private static final Path MOUNT = Path.of("/sys/fs/cgroup");

    private final String top = "heddle-test-" + UUID.randomUUID();
    private TestNode node;

    @BeforeEach
    void createNode(@TempDir Path dir) throws IOException {
        assumeTrue(Files.isWritable(MOUNT.resolve("memory/cgroup.procs")), "this needs root, and cgroups of version 1");
        node = new TestNode(dir)
                .set("yarn.nodemanager.linux-container-executor.cgroups.hierarchy", "./" + top)
                .set("yarn.nodemanager.resource.cpu.enabled", true)
                .set("yarn.nodemanager.resource.memory.enabled", true)
                .set("yarn.nodemanager.container-monitor.interval-ms", 100);
        node.clusterTimestamp = System.currentTimeMillis();
    }

    @AfterEach
    void leavesNoCgroupBehind() throws IOException {
        if (node != null) {
            node.close();
            for (String controller : List.of("cpu", "cpuacct", "memory", "pids", "cpuset", "blkio")) {
                Files.deleteIfExists(top(controller));
            }
        }
    }

    private Path top(String controller) throws IOException {
        String own = Files.readAllLines(Path.of("/proc/self/cgroup")).stream()
                .map(line -> line.split(":", 3))
                .filter(fields -> List.of(fields[1].split(",")).contains(controller))
                .findAny()
                .orElseThrow()[2];
        return Path.of(MOUNT + "/" + controller + own, top);
    }

    private String read(String controller, ContainerId id, String file) throws IOException {
        return Files.readString(top(controller).resolve(id + "/" + file)).strip();
    }

    @Test
    void twoBusyContainersShareACoreInTheRatioOfTheirCores() throws Exception {
        Master master = node.start().application();
        List<ContainerId> ids = new ArrayList<>();
        for (int cores : List.of(1, 3)) {
            Master.Launch launch =
                    master.container("echo up; exec taskset -c 0 timeout 60 bash -c 'while :; do :; done'");
            launch.cores = cores;
            ids.add(launch.start());
            node.output(launch.id);
        }
        long small = Long.parseLong(read("cpuacct", ids.get(0), "cpuacct.usage"));
        long large = Long.parseLong(read("cpuacct", ids.get(1), "cpuacct.usage"));
        TestNode.eventually().until(() -> Long.parseLong(read("cpuacct", ids.get(1), "cpuacct.usage")) - large > 2e9);
        double ratio = (double) (Long.parseLong(read("cpuacct", ids.get(1), "cpuacct.usage")) - large)
                / (Long.parseLong(read("cpuacct", ids.get(0), "cpuacct.usage")) - small);
        assertThat(ratio).isBetween(2.6, 3.4);
    }

    @Test
    void aMemoryHogDiesAloneAndIsToldWhatWouldDo() throws Exception {
        Master master = node.start().application();
        Master.Launch maps = master.container("exec " + Hog.command(4096, 50, 60));
        Master.Launch hog = master.container(Hog.command(300, 280, 60) + "; echo the shell lived on; sleep 60");
        maps.memoryMb = 256;
        hog.memoryMb = 256;
        node.output(maps.start());

        ContainerStatus end = node.end(hog.start());
        assertThat(end.getExitStatus()).isEqualTo(-104);
        assertThat(end.getDiagnostics())
                .matches(
                        ".* 256 MB of 256 MB physical memory used\\. Its peak was 256 MB, and its largest process was java \\(pid \\d+\\)\\. Ask for 384 MB or more\\.");
        assertThat(node.manager.completions).hasSize(1);
    }

    @Test
    void aKillForTheMemoryOfTheWholeNodeIsAPreemption() throws Exception {
        Master master = node.start().application();
        Files.writeString(top("memory").resolve("memory.limit_in_bytes"), "200M");
        ContainerStatus end = node.end(master.start("exec " + Hog.command(300, 280, 60)));
        assertThat(end.getExitStatus()).isEqualTo(-102);
        assertThat(end.getDiagnostics()).contains("its node ran out of memory");
    }

    @Test
    void aCapOnAllContainersGoesWithItsSetting() throws Exception {
        node.set("yarn.nodemanager.resource.percentage-physical-cpu-limit", 50)
                .start()
                .stop();
        assertThat(top("cpu").resolve("cpu.cfs_quota_us"))
                .hasContent(Integer.toString(50_000 * Runtime.getRuntime().availableProcessors()));
        node.unset("yarn.nodemanager.resource.percentage-physical-cpu-limit").start();
        assertThat(top("cpu").resolve("cpu.cfs_quota_us")).hasContent("-1");
    }

    @Test
    void aProcessLimitHoldsAndNothingOutlivesItsContainerEvenAcrossARestart() throws Exception {
        Master master = node.set("heddle.agent.max-processes", 12)
                .set("yarn.nodemanager.recovery.supervised", true)
                .start()
                .application();
        ContainerId id = master.start("(env -i setsid sleep 60 & echo $!); for i in {1..50}; do sleep 60 & done; wait");
        String escaped = node.output(id);
        TestNode.eventually().until(() -> !read("pids", id, "pids.events").equals("max 0"));
        assertThat(read("pids", id, "cgroup.procs").lines()).hasSize(12).contains(escaped);

        node.stop();
        node.start();
        master.stop(id);
        node.end(id);
        assertThat(TestNode.isRunning(escaped)).isFalse();
        assertThat(top("pids").resolve(id.toString())).doesNotExist();
    }

    @Test
    void anUpdateChangesTheLiveLimits() throws Exception {
        node.set("yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage", true)
                .set("yarn.nodemanager.numa-awareness.enabled", true);
        Master.Launch launch = node.start().application().container(Hog.command(200, 200, 60));
        node.output(launch.start());
        long quota = Long.parseLong(read("cpu", launch.id, "cpu.cfs_quota_us"));
        assertThat(quota).isEqualTo(100_000L * Runtime.getRuntime().availableProcessors() / 8);
        assertThat(read("cpuset", launch.id, "cgroup.procs")).isNotEmpty();

        launch.cores = 2;
        launch.resize(2048);
        assertThat(read("memory", launch.id, "memory.limit_in_bytes")).isEqualTo(Long.toString(2048L << 20));
        assertThat(read("cpu", launch.id, "cpu.cfs_quota_us")).isEqualTo(Long.toString(2 * quota));

        launch.resize(128);
        assertThat(node.end(launch.id).getExitStatus()).isEqualTo(-104);
    }

    @Test
    void aDiskLimitIsPutOnTheDiskOfTheLocalFolders() throws Exception {
        assumeTrue(Files.getFileStore(node.dir).name().startsWith("/dev/"), "the temporary folder is on no disk");
        ContainerId id = node.set("heddle.agent.disk.write-mb-per-second", 5)
                .start()
                .application()
                .start(NodeTest.LINGER);
        node.output(id);
        assertThat(read("blkio", id, "blkio.throttle.write_bps_device")).matches("\\d+:\\d+ " + (5 << 20));
    }

    @Test
    void aShellIsInItsContainersCgroupsAndLeavesNoneBehind() throws Exception {
        Master master = node.start().application();
        ContainerId id = master.start("echo $(cat /proc/self/cgroup); exec sleep 60");
        assertThat(Visitor.run(node, id, "echo $(cat /proc/self/cgroup)"))
                .isEqualTo(node.output(id))
                .contains(top + "/" + id);

        Visitor.of(node, id, true).sees("[#$] ");
        master.stop(id);
        node.end(id);
        assertThat(top("memory").resolve(id.toString())).doesNotExist();
    }
}
