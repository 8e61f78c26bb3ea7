package dev.heddle.bench.wire;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;

/** A manager to measure, and how it is set up for speed: DRF over equal queues, with no limit that a load could reach. */
enum Contender {
    FAIR,
    CAPACITY,

    /** On the same files as {@link #FAIR}, with its store on and packing at its default. */
    HEDDLE;

    private static final String SCHEDULERS = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

    /** Every manager listens on YARN's usual ports, so the caller runs in a network of its own. */
    void configure(Path folder, List<String> queues, Map<String, String> settings) throws IOException {
        Configuration site = new Configuration(false);
        site.set("yarn.resourcemanager.hostname", "127.0.0.1");
        site.set("heddle.data.dir", folder.resolve("data").toString());
        site.setInt("yarn.nm.liveness-monitor.expiry-interval-ms", 60_000);
        site.setInt("ipc.server.listen.queue.size", 4096);
        for (String port : List.of("client", "scheduler.client", "resource-tracker.client")) {
            site.setInt("yarn.resourcemanager." + port + ".thread-count", 2);
        }
        site.setBoolean("yarn.node-labels.enabled", true);
        site.set(
                "yarn.node-labels.fs-store.root-dir",
                folder.resolve("labels").toUri().toString());
        if (this == CAPACITY) {
            save(capacity(queues), folder.resolve("capacity-scheduler.xml"));
        } else {
            site.set("yarn.resourcemanager.scheduler.class", SCHEDULERS + "fair.FairScheduler");
            site.setBoolean("yarn.scheduler.fair.assignmultiple", true);
            site.setBoolean("yarn.scheduler.fair.dynamic.max.assign", false);
            Files.writeString(folder.resolve("fair-scheduler.xml"), fair(queues));
        }
        settings.forEach(site::set);
        save(site, folder.resolve("yarn-site.xml"));
        Files.writeString(folder.resolve("log4j.properties"), """
                log4j.rootLogger=WARN,err
                log4j.appender.err=org.apache.log4j.ConsoleAppender
                log4j.appender.err.layout=org.apache.log4j.SimpleLayout
                log4j.logger.org.apache.hadoop.yarn.server.resourcemanager.ResourceManager=INFO
                """);
    }

    ProcessBuilder command(Path checkout, Path folder, List<String> javaOptions) {
        if (this == HEDDLE) {
            ProcessBuilder heddle = new ProcessBuilder(
                    checkout.resolve("bin/heddle").toString(), "manager", "--conf", folder.toString());
            heddle.environment()
                    .merge("HEDDLE_OPTS", String.join(" ", javaOptions), (given, ours) -> ours + " " + given);
            return heddle;
        }
        List<String> command = new ArrayList<>(List.of(ManagerProcess.tool("java")));
        command.addAll(javaOptions);
        command.addAll(List.of(
                "-cp",
                folder + ":" + checkout.resolve("acceptance/stock/target/dependency/*"),
                "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager"));
        return new ProcessBuilder(command);
    }

    String readyText() {
        return this == HEDDLE ? "Manager ready" : "Transitioned to active state";
    }

    private static String fair(List<String> queues) {
        return queues.stream()
                .map("<queue name='%s'/>"::formatted)
                .collect(Collectors.joining(
                        "\n",
                        "<allocations><defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy><queueMaxAMShareDefault>-1</queueMaxAMShareDefault>\n",
                        "\n</allocations>\n"));
    }

    /** Its asynchronous mode, the default, is the slower one on few cores. */
    private static Configuration capacity(List<String> queues) {
        Configuration file = new Configuration(false);
        BiConsumer<String, Object> set = (key, value) -> file.set("yarn.scheduler.capacity." + key, value.toString());
        set.accept("resource-calculator", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
        set.accept("schedule-asynchronously.enable", false);
        set.accept("per-node-heartbeat.maximum-offswitch-assignments", 1000);
        set.accept("per-node-heartbeat.maximum-container-assignments", -1);
        set.accept("maximum-applications", 1_000_000);
        set.accept("maximum-am-resource-percent", 1);
        set.accept("root.queues", String.join(",", queues));
        for (String queue : queues) {
            set.accept("root." + queue + ".capacity", "1w");
            set.accept("root." + queue + ".user-limit-factor", -1);
        }
        return file;
    }

    static void save(Configuration values, Path file) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            values.writeXml(out);
        }
    }
}
