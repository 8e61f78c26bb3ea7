package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.tools.Tool;
import dev.heddle.agent.users.Identity;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.junit.jupiter.api.Test;

/** What this machine may not have, played by plain folders and scripts: cgroups of version 2, NUMA nodes, GPUs, tc and Docker. */
class StandInTest extends NodeTest {
    private static final String CGROUPS = "yarn.nodemanager.linux-container-executor.cgroups.";

    private void write(String path, String text) throws IOException {
        Files.createDirectories(node.path(path).getParent());
        Files.writeString(node.path(path), text);
    }

    private Path script(String name, String body) throws IOException {
        write(name, "#!/bin/bash\n" + body + "\n");
        return Files.setPosixFilePermissions(node.path(name), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    private void unified(String controllers) throws IOException {
        write("cgroup/cgroup.controllers", controllers + "\n");
        node.set(CGROUPS + "mount-path", node.path("cgroup"));
        node.clusterTimestamp = System.currentTimeMillis();
    }

    private String limit(ContainerId id, String file) throws IOException {
        return Files.readString(node.path("cgroup/hadoop-yarn/" + id + "/" + file))
                .strip();
    }

    private ContainerId running(Master master, int memoryMb, int cores) throws Exception {
        Master.Launch launch = master.container(LINGER);
        launch.memoryMb = memoryMb;
        launch.cores = cores;
        node.output(launch.start());
        return launch.id;
    }

    @Test
    void versionTwoGetsItsOwnFiles() throws Exception {
        unified("cpu memory pids");
        node.set("yarn.nodemanager.resource.cpu.enabled", true)
                .set(CGROUPS + "strict-resource-usage", true)
                .set("yarn.nodemanager.resource.memory.enabled", true)
                .set("heddle.agent.max-processes", 99)
                .set("yarn.nodemanager.container-monitor.interval-ms", 50)
                .start();
        ContainerId id = running(node.application(), 1000, 4);

        assertThat(limit(id, "cgroup.procs")).isEqualTo(node.output(id));
        assertThat(limit(id, "cpu.weight")).isEqualTo("100");
        assertThat(limit(id, "cpu.max")).isEqualTo(50_000 * Runtime.getRuntime().availableProcessors() + " 100000");
        assertThat(limit(id, "memory.max")).isEqualTo(Long.toString(1000L << 20));
        assertThat(limit(id, "pids.max")).isEqualTo("99");

        write("cgroup/hadoop-yarn/" + id + "/memory.events", "oom 1\noom_kill 1\n");
        assertThat(node.end(id).getExitStatus()).isEqualTo(-104);
    }

    @Test
    void aControllerThatIsMissingStopsTheStartUp() throws Exception {
        unified("cpu");
        node.set("yarn.nodemanager.resource.memory.enabled", true);
        assertThatThrownBy(node::launch)
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("cannot use the memory controller there: it is not mounted");
    }

    @Test
    void containersGetTheFewestNumaNodesAndKeepThemAcrossARestart() throws Exception {
        unified("cpuset");
        write("root/sys/devices/system/node/online", "0-3\n");
        for (int id = 0; id < 4; id++) {
            write("root/sys/devices/system/node/node%d/cpulist".formatted(id), "%d-%d\n".formatted(2 * id, 2 * id + 1));
            write(
                    "root/sys/devices/system/node/node%d/meminfo".formatted(id),
                    "Node %d MemTotal:        4194304 kB\n".formatted(id));
        }
        node.set("heddle.agent.system-root", node.path("root"))
                .set("yarn.nodemanager.numa-awareness.enabled", true)
                .set("yarn.nodemanager.recovery.supervised", true);
        Master master = node.start().application();

        ContainerId small = running(master, 2048, 1);
        assertThat(limit(small, "cpuset.mems")).isEqualTo("0");
        assertThat(limit(small, "cpuset.cpus")).isEqualTo("0,1");
        assertThat(limit(running(master, 1024, 3), "cpuset.mems")).isEqualTo("1,2");

        node.stop();
        node.start();
        assertThat(limit(running(master, 2048, 2), "cpuset.mems")).isEqualTo("3");
        master.stop(small);
        node.end(small);
        assertThat(limit(running(master, 2048, 2), "cpuset.mems")).isEqualTo("0");
    }

    @Test
    void gpusAreDiscoveredAndAContainerCanOpenOnlyItsOwn() throws Exception {
        assumeTrue(Identity.ofAgent().uid() == 0, "making and masking devices needs root");
        Files.createDirectories(node.path("root/dev"));
        for (int minor : List.of(2, 5)) {
            Tool.run("mknod", node.path("root/dev/nvidia" + minor).toString(), "c", "1", "3");
        }
        Path tool = script(
                "nvidia-smi",
                "printf 'GPU 00000000:0%s:00.0\\n    GPU UUID           : %s\\n    Minor Number       : %s\\n' 1 GPU-a 5 2 GPU-b 2");
        node.set("heddle.agent.system-root", node.path("root"))
                .set("yarn.resource-types", "yarn.io/gpu")
                .set("yarn.nodemanager.resource-plugins", "yarn.io/gpu")
                .set("yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables", tool)
                .start();
        assertThat(node.registration().getResource().getResourceValue("yarn.io/gpu"))
                .isEqualTo(2);

        String probe = "cd %s; echo \"[$CUDA_VISIBLE_DEVICES]\" $(for each in *; do cat $each && echo $each; done)"
                .formatted(node.path("root/dev"));
        Master master = node.application();
        Master.Launch second = master.container(probe);
        second.tag = "heddle.gpus=1";
        assertThat(node.output(second.start())).isEqualTo("[GPU-b] nvidia2");
        assertThat(node.output(master.start(probe))).isEqualTo("[]");

        Master.Launch visited = master.container(LINGER);
        visited.tag = "heddle.gpus=0";
        assertThat(Visitor.run(node, visited.start(), "exec 2>&-; " + probe)).isEqualTo("[GPU-a] nvidia5");
    }

    @Test
    void outboundBandwidthIsSharedByCores() throws Exception {
        write("cgroup/net_cls/cgroup.procs", "");
        script("bin/tc", "echo \"$*\" >>" + node.path("tc.log"));
        node.set(CGROUPS + "mount-path", node.path("cgroup"))
                .set("yarn.nodemanager.resource.network.enabled", true)
                .set("yarn.nodemanager.resource.network.outbound-bandwidth-yarn-mbit", 800)
                .withTools(node.path("bin"))
                .startProcess();
        Master master = node.application();
        ContainerId id = running(master, 1024, 2);
        assertThat(node.path("cgroup/net_cls/hadoop-yarn/" + id + "/net_cls.classid"))
                .hasContent(Integer.toString(0x420004));
        master.stop(id);
        node.end(id);
        assertThat(Files.readAllLines(node.path("tc.log")))
                .endsWith(
                        "class replace dev eth0 parent 42:3 classid 42:4 htb rate 200000kbit ceil 800000kbit",
                        "class del dev eth0 classid 42:4");
    }

    @Test
    void dockerIsGivenOnlyWhatTheListsAllowAndAsArguments() throws Exception {
        unified("");
        Path docker =
                script("docker", "printf '%s\\n' \"$@\" >" + node.path("docker.") + "$1; [[ $1 != wait ]] || echo 7");
        write("shared/data/file", "");
        Files.createSymbolicLink(node.path("shared/out"), node.path("data"));
        write("container-executor.cfg", """
                \uFEFFbanned.users=#none\r
                [docker]\r
                  docker.binary = %s\r
                  docker.trusted.registries=images.example, library # ours\r
                  docker.allowed.ro-mounts=%s\r
                """.formatted(docker, node.path("shared")));
        Master master = node.set("yarn.nodemanager.runtime.linux.allowed-runtimes", "default,docker")
                .start()
                .application();

        assertThat(inImage(master, "images.example/etl:1", "MOUNTS", node.path("shared/data") + ":/my $(data):ro")
                        .getExitStatus())
                .isEqualTo(7);
        assertThat(Files.readAllLines(node.path("docker.create")))
                .contains(
                        "--cap-drop=ALL",
                        "--security-opt=no-new-privileges",
                        "--volume=" + node.path("shared/data") + ":/my $(data):ro")
                .containsSequence("--", "images.example/etl:1")
                .anyMatch(option -> option.startsWith("--cgroup-parent=/hadoop-yarn/container_"));
        assertThat(node.path("docker.rm")).exists();

        assertThat(inImage(master, "images.example.org/etl", "MOUNTS", "").getDiagnostics())
                .contains("not from one of the docker.trusted.registries");
        assertThat(inImage(master, "--privileged", "MOUNTS", "").getDiagnostics())
                .contains("not the name of an image");
        assertThat(inImage(master, "oci-archive:etl", "MOUNTS", "").getDiagnostics())
                .contains("not the name of an image");
        assertThat(inImage(master, "etl", "MOUNTS", node.path("shared/out") + ":/x:ro")
                        .getDiagnostics())
                .contains("outside the docker.allowed.ro-mounts");
        assertThat(inImage(master, "etl", "MOUNTS", node.path("shared/data") + ":/x")
                        .getDiagnostics())
                .contains("outside the docker.allowed.rw-mounts");
        assertThat(inImage(master, "etl", "RUN_PRIVILEGED_CONTAINER", "true").getDiagnostics())
                .contains("does not support");
    }

    @Test
    void noRestrictionInTheExecutorsFileIsPassedOver() throws Exception {
        write(
                "container-executor.cfg",
                "banned.user=games\nfeature.tc.enabled=false\n[gpu]\nmodule.enabled=false\n[docker]\nmin.user.id=5\n");
        assertThat(AgentConfig.read(node.settings()).isolation().users())
                .as("unread while nothing needs it")
                .isEmpty();
        node.set("yarn.nodemanager.runtime.linux.allowed-runtimes", "docker");
        assertThatThrownBy(node::launch)
                .hasMessageContainingAll(
                        ":1: ", "Did you mean banned.users?", ":6: ", "Move it above the first section");

        write("container-executor.cfg", "[docker]\nmodule.enabled=false\n");
        assertThatThrownBy(node::launch).hasMessageContaining("images are off here");
        write("container-executor.cfg", "[docker]\ndocker.allowed.networks=none\n");
        assertThat(AgentConfig.read(node.settings()).isolation().images().networks())
                .containsExactly("none");
    }

    @Test
    void aNodeThatRunsNoImagesSaysSo() throws Exception {
        assertThat(inImage(node.start().application(), "etl", "MOUNTS", "").getDiagnostics())
                .contains("Add docker to yarn.nodemanager.runtime.linux.allowed-runtimes");
    }

    private ContainerStatus inImage(Master master, String image, String variable, String value) throws Exception {
        Master.Launch launch = master.container("true");
        launch.environment.putAll(Map.of(
                "YARN_CONTAINER_RUNTIME_TYPE",
                "docker",
                "YARN_CONTAINER_RUNTIME_DOCKER_IMAGE",
                image,
                "YARN_CONTAINER_RUNTIME_DOCKER_" + variable,
                value));
        return node.end(launch.start());
    }
}
