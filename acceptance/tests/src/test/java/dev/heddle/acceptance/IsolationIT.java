package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.api.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Real jobs as another user, in cgroups beneath this process's own, and in an image. */
class IsolationIT {
    private static final String USER = "daemon";
    private static final String IMAGE = "localhost/heddle-test:1";
    private static final String JAVA_HOME = System.getProperty("java.home");

    /** An image of this machine's own shell and Java, with the libraries that they need. */
    private static final String BUILD_IMAGE = """
            set -e
            programs=$(type -P bash sh cat chmod dd head id ls setsid sleep stat)
            libraries=$(ldd $programs "$0"/lib/server/libjvm.so "$0"/lib/lib{zip,java,nio,net}.so | grep -o '/[^ :]*\\.so[^ :]*' | sort -u)
            mkdir -p image/bin image/etc
            cp -L $programs image/bin
            cp -L --parents $libraries image
            tar -c --dereference --ignore-failed-read --exclude=jmods --exclude=man --exclude=docs --exclude='*.zip' -C "$0" . | { mkdir image/java; tar -x -C image/java; }
            echo from the image >image/etc/origin
            echo 'hosts: files' >image/etc/nsswitch.conf
            tar -c -C image . | ./podman import --change 'ENV JAVA_HOME=/java' --change 'ENV PATH=/bin' - "$1"
            rm -r image
            """;

    private final String top = "heddle-test-" + UUID.randomUUID();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @BeforeEach
    void needsRoot() {
        assumeTrue(
                Files.isWritable(Path.of("/sys/fs/cgroup/memory/cgroup.procs")),
                "this needs root, and cgroups of version 1");
    }

    @AfterEach
    void leavesNoCgroupBehind() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
            String[] fields = line.split(":", 3);
            Files.deleteIfExists(Path.of("/sys/fs/cgroup", fields[1], fields[2], top));
        }
    }

    private void shell(String script, Object... arguments) throws Exception {
        Program.start(
                        folder,
                        "shell",
                        Map.of(),
                        Stream.concat(Stream.of("bash", "-c", script), Stream.of(arguments))
                                .toList())
                .succeeds();
    }

    private TestCluster cluster(Map<String, String> more) throws Exception {
        TestCluster cluster = new TestCluster(folder, site(more));
        cluster.submitAs(USER);
        return cluster;
    }

    private Map<String, String> site(Map<String, String> more) throws Exception {
        // The checkout may be private to root.
        shell("mkdir heddle && cp -r \"$0\"/{bin,lib,hadoop} heddle", Checkout.INSTALLATION);
        String classPath = folder + "/conf," + folder + "/heddle/hadoop/*";
        Map<String, String> site = new HashMap<>(more);
        site.putAll(Map.of(
                "yarn.application.classpath", classPath,
                "mapreduce.application.classpath", classPath,
                "yarn.nodemanager.container-executor.class",
                        "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor",
                "yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users", "false",
                "yarn.nodemanager.linux-container-executor.cgroups.hierarchy", "./" + top,
                "yarn.nodemanager.resource.cpu.enabled", "true",
                "yarn.nodemanager.resource.memory.enabled", "true",
                "yarn.nodemanager.container-monitor.interval-ms", "500"));
        shell("chmod 1777 .");
        Files.writeString(
                Files.createDirectories(folder.resolve("node-1/conf")).resolve("container-executor.cfg"),
                """
                allowed.system.users=%s
                [docker]
                docker.binary=%s/podman
                docker.trusted.registries=localhost
                docker.allowed.ro-mounts=%2$s
                """.formatted(USER, folder));
        return site;
    }

    private Program startAgent(TestCluster cluster) throws IOException {
        // The wrapper runs the copy of the installation in place of the checkout's launcher.
        return cluster.startNode(
                        Map.of(), "bash", "-c", "shift; exec \"$0\" \"$@\"", folder.resolve("heddle/bin/heddle"))
                .agent();
    }

    private void countWords(TestCluster cluster, String... settings) throws Exception {
        WordCountJob job = new WordCountJob(cluster, 2);
        shell("chown -R $0 job-*", USER);
        Program client = job.startMapReduce(settings).succeeds();
        job.assertCountsAreRight();
        shell("[[ $(stat -c %U job-*/out/part-r-00000) == $0 ]]", USER);
        String id = WordCountJob.applicationOf(client);
        eventually().until(() -> Files.notExists(folder.resolve("node-1/logs/" + id)));
        assertThat(cluster.heddle("logs", id).succeeds().out()).contains("MRAppMaster");
        assertThat(cluster.operations().advice(id, USER).kinds())
                .extracting("name")
                .containsExactly("master", "reduce", "map");
    }

    /** The shuffle and IFile's writer then check each file's owner, and the key that makes all run as one account has no say. */
    @Test
    void underKerberosMapReduceRunsAsItsUser() throws Exception {
        Map<String, String> site = site(KerberisedJobsIT.IFILE);
        site.put("yarn.nodemanager.linux-container-executor.nonsecure-mode.limit-users", "true");
        try (TestCluster cluster = TestCluster.kerberised(folder, site)) {
            cluster.kdc().create(USER, USER);
            cluster.actAs(USER).submitAs(USER);
            shell("chown $0 kdc/$0.cache", USER);
            cluster.startManager(HEDDLE);
            startAgent(cluster);
            countWords(cluster);
        }
    }

    @Test
    void mapReduceRunsAsItsUser() throws Exception {
        try (TestCluster cluster = cluster(Map.of())) {
            cluster.startManager(HEDDLE);
            startAgent(cluster);
            countWords(cluster);
            assertThat(cluster.heddle("run", "--", "true").refuses(1)).contains("no container may run as 'root'");
        }
    }

    @Test
    void jobsRunInAnImageUnderPodmanWithLimitsLogsSignalsAndRecovery() throws Exception {
        assumeTrue(
                Files.exists(Path.of("/usr/bin/podman")) && Files.exists(Path.of("/usr/sbin/runc")),
                "this needs podman and runc");
        Files.writeString(folder.resolve("podman"), """
                #!/bin/sh
                exec podman --root %s/store --runroot %<s/run --tmpdir %<s/libpod --storage-driver vfs --events-backend none "$@"
                """.formatted(folder));
        shell("chmod +x podman");
        shell(BUILD_IMAGE, JAVA_HOME, IMAGE);
        try (TestCluster cluster = cluster(Map.of(
                "yarn.nodemanager.runtime.linux.allowed-runtimes",
                "default,docker",
                "yarn.nodemanager.runtime.linux.docker.default-ro-mounts",
                "/etc/passwd:/etc/passwd,/etc/group:/etc/group",
                "yarn.nodemanager.runtime.linux.docker.default-container-network",
                "none",
                // On a busy machine, a trap's last words may need longer than the usual 250 ms to get through podman.
                "yarn.nodemanager.sleep-delay-before-sigkill.ms",
                "30000",
                "yarn.nodemanager.recovery.supervised",
                "true"))) {
            cluster.startManager(HEDDLE);
            Program agent = startAgent(cluster);
            countWords(
                    cluster,
                    "mapreduce.map.env.YARN_CONTAINER_RUNTIME_TYPE=docker",
                    "mapreduce.map.env.YARN_CONTAINER_RUNTIME_DOCKER_CONTAINER_NETWORK=host",
                    "mapreduce.map.env.YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=" + IMAGE,
                    "mapreduce.map.env.YARN_CONTAINER_RUNTIME_DOCKER_MOUNTS=%s:%<s:ro".formatted(folder));

            assertThat(inImage(cluster, "localhost/absent", "true").refuses(1))
                    .contains("the image localhost/absent is not on this node");
            assertThat(inImage(cluster, IMAGE, "dd if=/dev/zero of=/dev/null bs=300M count=1; true")
                            .refuses(1))
                    .contains("killed for its memory by the kernel: 256 MB of 256 MB", "was dd (pid");

            Program patient = inImage(
                    cluster,
                    IMAGE,
                    "trap 'echo asked to stop; exit' TERM; echo $(cat /etc/origin) as $(id -u) in $CONTAINER_ID.; setsid sleep 600 & wait");
            patient.awaitOutput("from the image as 1\\b");
            String id = WordCountJob.applicationOf(patient);
            agent.kill();
            Program next = cluster.restart(agent);
            eventually()
                    .untilAsserted(() -> assertThat(
                                    cluster.operations().usage(id, 10).cluster())
                            .extracting(Usage.Row::measured, row -> row.used().networkInBytesPerSecond())
                            .containsExactly(2, 0L));
            enterImage(cluster, patient.awaitOutput("in (container_\\w+)\\."));
            cluster.heddle("kill", id).succeeds();
            eventually()
                    .untilAsserted(() -> assertThat(
                                    cluster.heddle("logs", id).succeeds().out())
                            .contains("asked to stop"));
            eventually().untilAsserted(() -> shell("[[ -z $(./podman ps --all --quiet) ]]"));
            assertThat(next.err()).doesNotContain("Cannot clear away");
        }
    }

    /** Once with a script, and once on a terminal whose client is then cut off. */
    private void enterImage(TestCluster cluster, String container) throws Exception {
        assertThat(ShellIT.shell(cluster, USER, container, "echo $(cat /etc/origin) as $(id -u) in ${PWD##*/}; exit 3")
                        .exits(3)
                        .out())
                .isEqualTo("from the image as 1 in " + container + "\n");

        Files.writeString(folder.resolve("keys"), "[[ -t 0 ]] && echo on$((1+1)) && exec sleep 599\n");
        Program terminal = cluster.start(
                "terminal",
                Map.of("HADOOP_USER_NAME", USER),
                List.of(
                        "bash",
                        "-c",
                        "exec script -qec \"$0 shell $1\" /dev/null < <(tail -f --pid=$$ keys)",
                        Checkout.LAUNCHER,
                        container));
        terminal.awaitOutput("on2");
        ProcessHandle sleeper = eventually()
                .until(
                        () -> ProcessHandle.allProcesses()
                                .filter(process ->
                                        process.info().commandLine().orElse("").endsWith("sleep 599"))
                                .filter(process -> cgroupsOf(process).contains(top + "/" + container + "/"))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
        terminal.kill();
        eventually().until(() -> sleeper.info().command().isEmpty());
    }

    private static String cgroupsOf(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cgroup"));
        } catch (IOException ended) {
            return "";
        }
    }

    private Program inImage(TestCluster cluster, String image, String script) throws IOException {
        return cluster.start(
                "run",
                Map.of("HADOOP_USER_NAME", USER),
                List.of(
                        folder.resolve("heddle/bin/heddle"),
                        "run",
                        "--image",
                        image,
                        "--memory",
                        "256m",
                        "--",
                        "bash",
                        "-c",
                        script));
    }
}
