package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.NodeView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.reach.ManagerAddress;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.Writer;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.awaitility.core.ConditionFactory;

/** A cluster of real processes on loopback, Heddle's or stock's in any mix, all reading the same kind of files. */
final class TestCluster implements AutoCloseable {
    /** Whose daemon. */
    enum Maker {
        HEDDLE,
        STOCK
    }

    /** One of Heddle's agents, and the folder that holds all that a machine of its own would. */
    record Node(String id, Path folder, Program agent) {
        /** As when the machine loses power. */
        void crash() {
            agent.kill();
            Program.killIn(work -> work.startsWith(folder));
        }
    }

    /** Stock clients look for a manager or an agent that is down only every 30 or 10 seconds, and wait long for a paused one. */
    static final Map<String, String> IMPATIENT_CLIENTS = Map.of(
            "yarn.resourcemanager.connect.retry-interval.ms", "500",
            "yarn.client.nodemanager-connect.retry-interval-ms", "500",
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "200",
            "ipc.client.connect.retry.interval", "100",
            "ipc.client.rpc-timeout.ms", "5000");

    private static final String HOST = "127.0.0.1";
    private static final String MINI_HDFS = "dev.heddle.acceptance.hdfs.MiniHdfs";
    private static final String YARN_CLI = "org.apache.hadoop.yarn.client.cli.";
    private static final String STOCK_PACKAGE = "org.apache.hadoop.yarn.server.";

    private static final List<String> MANAGER_PORTS =
            List.of("address", "scheduler.address", "resource-tracker.address", "admin.address", "webapp.address");
    private static final String QUEUE_KEYS = "yarn\\.scheduler\\.capacity\\..*";
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(new Random().nextInt(14_000, 19_000));

    private final Path folder;
    private final Map<String, String> keys = new TreeMap<>();
    private final Deque<Program> programs = new ConcurrentLinkedDeque<>();
    private int nodes;
    private List<String> clientWrapper = List.of();
    private Kdc kdc;
    private Program hdfs;
    private Map<String, Object> daemonEnvironment = Map.of();
    private Map<String, Object> clientEnvironment = Map.of();

    /** Writes the configuration and starts nothing. */
    TestCluster(Path folder, Map<String, String> overrides) throws IOException {
        this.folder = folder;
        for (String port : MANAGER_PORTS) {
            keys.put("yarn.resourcemanager." + port, HOST + ":" + freePort());
        }
        for (String port : List.of("address", "localizer.address", "webapp.address")) {
            keys.put("yarn.nodemanager." + port, HOST + ":0");
        }
        String classPath = conf() + "," + Checkout.HADOOP_JARS;
        keys.put("fs.defaultFS", "file:///");
        keys.put("hadoop.tmp.dir", folder + "/tmp");
        keys.put("heddle.data.dir", folder + "/data");
        keys.put("yarn.resourcemanager.hostname", HOST);
        keys.put("yarn.scheduler.minimum-allocation-mb", "256");
        keys.put("yarn.nodemanager.hostname", HOST);
        keys.put("yarn.nodemanager.resource.memory-mb", "8192");
        keys.put("yarn.nodemanager.resource.cpu-vcores", "8");
        keys.put("yarn.nodemanager.aux-services", "mapreduce_shuffle");
        keys.put("yarn.nodemanager.aux-services.mapreduce_shuffle.class", "org.apache.hadoop.mapred.ShuffleHandler");
        keys.put("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "100");
        keys.put("yarn.nodemanager.recovery.supervised", "false");
        keys.put("yarn.nodemanager.remote-app-log-dir", folder + "/aggregated");
        keys.put("yarn.nodemanager.vmem-check-enabled", "false");
        keys.put("yarn.log-aggregation-enable", "true");
        keys.put("yarn.application.classpath", classPath);
        keys.put("yarn.app.mapreduce.am.staging-dir", folder + "/staging");
        keys.put("mapreduce.application.classpath", classPath);
        keys.put("mapreduce.framework.name", "yarn");
        keys.put("mapreduce.jobhistory.address", HOST + ":" + freePort());
        keys.put("mapreduce.shuffle.port", "0");
        keys.put("yarn.scheduler.capacity.root.queues", "default");
        keys.put("yarn.scheduler.capacity.root.default.capacity", "100");
        keys.put("yarn.scheduler.capacity.maximum-am-resource-percent", "0.5");
        keys.putAll(overrides);
        write(conf(), keys);
    }

    /** Returns once every agent has registered. */
    static TestCluster start(Path folder, Map<String, String> overrides, Maker manager, Maker... agents)
            throws IOException {
        TestCluster cluster = new TestCluster(folder, overrides);
        try {
            cluster.startManager(manager);
            for (Maker agent : agents) {
                cluster.startAgent(agent);
            }
            return cluster;
        } catch (IOException | RuntimeException | AssertionError e) {
            cluster.close();
            throw e;
        }
    }

    /**
     * Starts a KDC and writes the configuration, with {@link Kdc#keys}. Clients, and the test itself, are {@code alice}. It
     * starts no daemon, and the file system is the local one.
     */
    static TestCluster kerberised(Path folder, Map<String, String> overrides) throws Exception {
        return kerberised(folder, new Kdc(folder), overrides);
    }

    static TestCluster kerberised(Path folder, Kdc kdc, Map<String, String> overrides) throws IOException {
        Map<String, String> keys = kdc.keys();
        keys.putAll(overrides);
        TestCluster cluster = new TestCluster(folder, keys);
        cluster.kdc = kdc;
        cluster.daemonEnvironment = kdc.environment();
        cluster.actAs("alice");
        return cluster;
    }

    /**
     * The same with a Kerberised HDFS, which is running when this returns.
     *
     * @param tokenLife how long a token of HDFS's or of the manager's lasts unless it is renewed
     */
    static TestCluster kerberisedWithHdfs(Path folder, Duration tokenLife, Map<String, String> overrides)
            throws Exception {
        Map<String, String> keys = new TreeMap<>(Map.of(
                "fs.defaultFS",
                "hdfs://localhost:" + freePort(),
                "dfs.namenode.delegation.token.renew-interval",
                String.valueOf(tokenLife.toMillis()),
                "yarn.resourcemanager.delegation.token.renew-interval",
                String.valueOf(tokenLife.toMillis()),
                "yarn.app.mapreduce.am.staging-dir",
                "/user",
                "yarn.nodemanager.remote-app-log-dir",
                "/logs"));
        keys.putAll(overrides);
        TestCluster cluster = kerberised(folder, keys);
        try {
            List<?> classPath = List.of(
                    cluster.conf(),
                    Checkout.jar("hdfs"),
                    Checkout.libraries("hdfs").resolve("*"));
            List<?> command =
                    Checkout.java(folder, classPath, MINI_HDFS, folder.resolve("hdfs"), folder, "/user", "/logs");
            cluster.hdfs = cluster.own(Program.start(folder, "hdfs", cluster.daemonEnvironment, command));
            cluster.hdfs.awaitOutput("HDFS ready");
            return cluster;
        } catch (IOException | RuntimeException | AssertionError e) {
            cluster.close();
            throw e;
        }
    }

    Kdc kdc() {
        return kdc;
    }

    /** The process of {@link #kerberisedWithHdfs}, which prints its audit log. */
    Program hdfs() {
        return hdfs;
    }

    /** From now on, commands and clients have this user's ticket, and so have the calls that the test makes itself. */
    TestCluster actAs(String user) throws IOException {
        clientEnvironment = kdc.environment(user);
        UserGroupInformation.setLoginUser(kdc.logIn(user));
        return this;
    }

    /** From now on, commands and clients have no ticket. */
    TestCluster actAsNobody() {
        clientEnvironment = kdc.environment();
        return this;
    }

    Program startManager(Maker maker) throws IOException {
        Program manager =
                maker == Maker.HEDDLE ? daemon("manager", conf()) : stock("resourcemanager.ResourceManager", conf());
        manager.awaitOutput(maker == Maker.HEDDLE ? "Manager ready" : "Transitioned to active state");
        return manager;
    }

    /** The overrides for a pair, {@code rm1} and {@code rm2}, that elects through this ZooKeeper. */
    static Map<String, String> pair(String zooKeeper) throws IOException {
        Map<String, String> keys = new TreeMap<>(Map.of(
                "yarn.resourcemanager.ha.enabled", "true",
                "yarn.resourcemanager.ha.rm-ids", "rm1,rm2",
                "yarn.resourcemanager.cluster-id", "test",
                "hadoop.zk.address", zooKeeper));
        for (String port : MANAGER_PORTS) {
            keys.put("yarn.resourcemanager." + port + ".rm1", HOST + ":" + freePort());
            keys.put("yarn.resourcemanager." + port + ".rm2", HOST + ":" + freePort());
        }
        return keys;
    }

    /** The overrides for a router over these members. Its folder is also that of its clients. */
    static Map<String, String> routerKeys(Map<String, TestCluster> members) throws IOException {
        Map<String, String> keys = new TreeMap<>(
                Map.of("heddle.clusters", String.join(",", members.keySet()), "heddle.router.deadline-ms", "6000"));
        members.forEach((name, member) ->
                keys.put("heddle.cluster." + name + ".conf", member.conf().toString()));
        String clients = HOST + ":" + freePort();
        String web = HOST + ":" + freePort();
        keys.putAll(Map.of(
                "yarn.router.clientrm.address",
                clients,
                "yarn.resourcemanager.address",
                clients,
                "yarn.router.webapp.address",
                web,
                "yarn.resourcemanager.webapp.address",
                web));
        return keys;
    }

    Program startRouter() throws IOException {
        Program router = daemon("router", conf());
        router.awaitOutput("Router ready");
        return router;
    }

    /** Prints {@code HDFS ready at URI} when it is. */
    static Program startHdfs(Path folder) throws IOException {
        List<?> classPath =
                List.of(Checkout.jar("hdfs"), Checkout.libraries("hdfs").resolve("*"));
        return Program.start(
                folder, "hdfs", Map.of(), Checkout.java(folder, classPath, MINI_HDFS, folder.resolve("hdfs")));
    }

    /** Starts one of a {@link #pair}, and returns once it is active or on standby. */
    Program startManager(String id) throws IOException {
        Map<String, String> own = new TreeMap<>(keys);
        own.put("yarn.resourcemanager.ha.id", id);
        write(folder.resolve(id), own);
        Program manager = daemon("manager", folder.resolve(id));
        manager.awaitOutput("Manager ready");
        return manager;
    }

    /** Starts one of Heddle's daemons again, after it has ended, on the same files. */
    Program restart(Program daemon) throws IOException {
        Program next = own(daemon.again());
        next.awaitOutput("(Manager|Agent|Router) ready");
        return next;
    }

    /** The Nth agent keeps its files in {@code node-N}, counting from 1. */
    Program startAgent(Maker maker) throws IOException {

        return startAgent(maker, nextNode(Map.of()));
    }

    /** Starts either kind on the files of a {@link #nextNode}, and returns once it has registered. */
    Program startAgent(Maker maker, Path node) throws IOException {
        Path conf = node.resolve("conf");
        Program agent = maker == Maker.HEDDLE ? daemon("agent", conf) : stock("nodemanager.NodeManager", conf);
        agent.awaitOutput(maker == Maker.HEDDLE ? "Agent ready" : "Registered with ResourceManager");
        return agent;
    }

    /**
     * Starts one of Heddle's agents with settings of its own.
     *
     * @param wrapper a command that ends by becoming the rest of its arguments
     */
    Node startNode(Map<String, String> overrides, Object... wrapper) throws IOException {
        Path node = nextNode(overrides);
        List<?> command = Stream.concat(
                        Stream.of(wrapper), Stream.of(Checkout.LAUNCHER, "agent", "--conf", node.resolve("conf")))
                .toList();
        Program agent = own(Program.start(folder, "agent", daemonEnvironment, command));
        return new Node(agent.awaitOutput("Agent ready at (\\S+)"), node, agent);
    }

    /** Writes the files of one more node, and returns its folder. */
    Path nextNode(Map<String, String> overrides) throws IOException {
        Path node = folder.resolve("node-" + ++nodes);
        Map<String, String> own = new TreeMap<>(keys);
        own.put("heddle.data.dir", node + "/data");
        own.put("yarn.nodemanager.local-dirs", node + "/local");
        own.put("yarn.nodemanager.log-dirs", node + "/logs");
        own.putAll(overrides);
        write(node.resolve("conf"), own);
        return node;
    }

    Path folder() {
        return folder;
    }

    Path conf() {
        return folder.resolve("conf");
    }

    String key(String name) {
        return keys.get(name);
    }

    Configuration hadoop() {
        Configuration hadoop = new Configuration();
        keys.forEach(hadoop::set);
        return hadoop;
    }

    URI console() {
        return URI.create("http://" + key("yarn.resourcemanager.webapp.address") + "/");
    }

    Operations operations() {
        return ManagerAddress.connect(Settings.load(conf()));
    }

    ApplicationView application(String id) {
        return operations().application(id).application();
    }

    List<AttemptView> attempts(String application) {
        return operations().application(application).attempts();
    }

    List<ContainerView> containers(String application) {
        Operations manager = operations();
        return Page.collect(page -> manager.containers(application, page));
    }

    ContainerView container(String application, String id) {
        return containers(application).stream()
                .filter(container -> container.id().equals(id))
                .findAny()
                .orElseThrow(() -> new AssertionError("the manager does not know " + id));
    }

    /** Kills the processes of an application's latest master, and returns once the next has registered. */
    void killMaster(String application) {
        List<AttemptView> attempts = attempts(application);
        String master = attempts.get(attempts.size() - 1).master().container();
        Program.killIn(work -> work.startsWith(folder) && work.endsWith(master));
        eventually()
                .untilAsserted(() -> assertThat(attempts(application))
                        .hasSize(attempts.size() + 1)
                        .last()
                        .extracting(AttemptView::state)
                        .isEqualTo(AttemptView.State.RUNNING));
    }

    NodeView awaitNode(Node node, NodeView.State state) {
        return eventually().until(() -> operations().node(node.id()), view -> view.state() == state);
    }

    static ConditionFactory eventually() {
        return await().atMost(Program.PATIENCE).pollInterval(Duration.ofMillis(200));
    }

    /** Waits for an application to end, and expects that it did its work. */
    void assertSucceeds(String id) {
        ApplicationView ended = await().atMost(Program.PATIENCE)
                .until(() -> application(id), app -> app.state().hasEnded());
        assertThat(ended.outcome()).as(ended.diagnostics()).isEqualTo(ApplicationView.Outcome.SUCCEEDED);
    }

    Program heddle(Object... arguments) throws IOException {
        return own(Program.heddle(folder, asClient(Map.of()), arguments));
    }

    /** Starts one of Heddle's daemons with settings of its own, and does not wait for it. */
    Program daemon(String role, Map<String, String> overrides) throws IOException {
        return daemon(role, nextNode(overrides).resolve("conf"));
    }

    private Program daemon(String role, Path conf) throws IOException {
        return own(Program.heddle(folder, daemonEnvironment, role, "--conf", conf));
    }

    /** Stock's {@code yarn} command: {@code application}, {@code logs}, {@code rmadmin} and so on. */
    Program yarn(String command, Object... arguments) throws IOException {
        List<Object> line = new ArrayList<>(
                switch (command) {
                    case "logs" -> List.of(YARN_CLI + "LogsCLI");
                    case "rmadmin" -> List.of(YARN_CLI + "RMAdminCLI");
                    case "node" -> List.of(YARN_CLI + "NodeCLI");
                    default -> List.of(YARN_CLI + "ApplicationCLI", command);
                });
        line.addAll(List.of(arguments));
        return client("yarn", Map.of(), List.of(Checkout.HADOOP_JARS), line.toArray());
    }

    /** Starts any program that is a client of this cluster. */
    Program start(String name, Map<String, ?> environment, List<?> command) throws IOException {
        return own(Program.start(folder, name, asClient(environment), command));
    }

    private Map<String, Object> asClient(Map<String, ?> environment) {
        Map<String, Object> variables = new HashMap<>(clientEnvironment);
        variables.putAll(environment);
        variables.put("HADOOP_CONF_DIR", conf());
        return variables;
    }

    /** From now on, clients run as this user, and find Hadoop where containers do. */
    void submitAs(String user) {
        clientWrapper = List.of("setpriv", "--reuid=" + user, "--regid=" + user, "--clear-groups");
    }

    /** Starts a Java program that is a client of this cluster. */
    Program client(String name, Map<String, ?> environment, List<?> classPath, Object... arguments) throws IOException {
        List<?> withConf = Stream.concat(
                        Stream.of(keys.get("yarn.application.classpath").split(","))
                                .filter(entry -> !clientWrapper.isEmpty()),
                        Stream.concat(Stream.of(conf()), classPath.stream()))
                .toList();
        return start(
                name,
                environment,
                Stream.concat(clientWrapper.stream(), Checkout.java(folder, withConf, arguments).stream())
                        .toList());
    }

    @Override
    public void close() {
        programs.forEach(Program::close);
        if (kdc != null) {
            kdc.close();
        }
    }

    /** Never the same one twice, and below the ephemeral range, so that it stays free until it is bound. */
    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (BindException taken) {
            return freePort();
        }
    }

    private Program stock(String main, Path conf) throws IOException {
        Map<String, Object> environment = new HashMap<>(daemonEnvironment);
        environment.put("HADOOP_CONF_DIR", conf);
        List<?> classPath = List.of(conf, Checkout.libraries("stock").resolve("*"));
        return own(Program.start(folder, "stock", environment, Checkout.java(folder, classPath, STOCK_PACKAGE + main)));
    }

    private Program own(Program program) {
        programs.push(program);
        return program;
    }

    private static void write(Path conf, Map<String, String> keys) throws IOException {
        Files.createDirectories(conf);
        writeFile(conf.resolve("core-site.xml"), keys, "(fs|hadoop|ipc)\\..*");
        writeFile(conf.resolve("hdfs-site.xml"), keys, "dfs\\..*");
        writeFile(conf.resolve("hadoop-policy.xml"), keys, "security\\..*");
        writeFile(conf.resolve("mapred-site.xml"), keys, "(mapreduce|yarn\\.app)\\..*");
        writeFile(conf.resolve("yarn-site.xml"), keys, "(heddle|yarn(?!\\.app\\.|\\.scheduler\\.capacity\\.))\\..*");
        writeFile(conf.resolve("capacity-scheduler.xml"), keys, QUEUE_KEYS);
        Files.writeString(conf.resolve("log4j.properties"), """
                log4j.rootLogger=INFO,err
                log4j.appender.err=org.apache.log4j.ConsoleAppender
                log4j.appender.err.target=System.err
                log4j.appender.err.layout=org.apache.log4j.TTCCLayout
                """);
    }

    private static void writeFile(Path file, Map<String, String> keys, String chosen) throws IOException {
        Configuration values = new Configuration(false);
        keys.keySet().stream().filter(key -> key.matches(chosen)).forEach(key -> values.set(key, keys.get(key)));
        try (Writer writer = Files.newBufferedWriter(file)) {
            values.writeXml(writer);
        }
    }
}
