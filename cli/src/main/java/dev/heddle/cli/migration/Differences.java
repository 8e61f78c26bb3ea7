package dev.heddle.cli.migration;

import dev.heddle.cli.migration.Survey.Difference;
import dev.heddle.yarn.config.KeyUse;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * The departures from stock that depend on a site's files, or that it can act on. docs/compatibility.md has all of them.
 * Values come from Hadoop's copy of the settings, because asking {@link Settings} would mark them as honoured.
 */
final class Differences {
    private static final String MANAGER = "yarn.resourcemanager.";
    private static final String AGENT = "yarn.nodemanager.";
    private static final Pattern HOME_VARIABLE = Pattern.compile("HADOOP(_[A-Z]+)?_HOME");

    private final Settings site;
    private final Configuration values;
    private final Set<String> honoured;
    private final List<Difference> found = new ArrayList<>();

    private Differences(Settings site, List<KeyUse> keys) {
        this.site = site;
        this.values = site.hadoop();
        this.honoured = keys.stream()
                .filter(key -> key.use() == KeyUse.Use.HONOURED)
                .map(KeyUse::key)
                .collect(Collectors.toSet());
    }

    static List<Difference> at(Settings site, List<KeyUse> keys) {
        Differences differences = new Differences(site, keys);
        differences.ofState();
        differences.ofLabels();
        differences.ofContainers();
        differences.ofServices();
        differences.ofScheduling();
        differences.ofMissingFeatures();
        differences.ofOtherFiles();
        return List.copyOf(differences.found);
    }

    private void ofState() {
        ifUnset(
                "heddle.data.dir",
                "Heddle always stores its state, and would keep it under hadoop.tmp.dir. Name a folder that lasts.");
        ifOn(
                MANAGER + "recovery.enabled",
                "Heddle does not read stock's recovery store. Let applications end before you swap the manager.");
        ifOn(
                MANAGER + "ha.enabled",
                "Heddle elects under a ZooKeeper path of its own, so a stock manager and one of Heddle's would both be active. Stop the whole pair before you start either's replacement.");
        ifOn(
                AGENT + "recovery.enabled",
                "An agent does not adopt a NodeManager's containers. Drain a node before you swap it.");
    }

    private void ofLabels() {
        ifOn(
                "yarn.node-labels.enabled",
                "Heddle does not read stock's store of labels. Carry them over with heddle labels export and heddle labels import.");
        for (String key : List.of(AGENT + "node-labels.provider", AGENT + "node-attributes.provider")) {
            note(
                    site.isSet(key),
                    key,
                    "Heddle's agent runs no provider. Swap the manager first, and set these there with yarn rmadmin or yarn nodeattributes.");
        }
    }

    private void ofContainers() {
        ifUnset(
                AGENT + "recovery.supervised",
                "Containers run on when the agent stops, and the next agent adopts them. Set this to false to have them killed.");
        ifUnset(
                AGENT + "pmem-check-enabled",
                "Without cgroups, a container over its memory is killed only when the node runs short. Set this to true for always, or false for never.");
        note(
                text(AGENT + "container-executor.class").endsWith("LinuxContainerExecutor"),
                AGENT + "container-executor.class",
                "The setuid container-executor is not used. The agent starts containers as their users itself, and will not start unless it runs as root.");
        for (String key : List.of("yarn.application.classpath", "mapreduce.application.classpath")) {
            List<String> undefined = HOME_VARIABLE
                    .matcher(text(key))
                    .results()
                    .map(MatchResult::group)
                    .distinct()
                    .toList();
            note(
                    !undefined.isEmpty(),
                    key,
                    "This names %s, which stock's start scripts define and Heddle does not. Put each in the agent's environment."
                            .formatted(String.join(", ", undefined)));
        }
        note(
                text("yarn.application.classpath").isEmpty(),
                "yarn.application.classpath",
                "Its default names HADOOP_COMMON_HOME, HADOOP_HDFS_HOME and HADOOP_YARN_HOME, which stock's start scripts define and Heddle does not. Put each in the agent's environment.");
    }

    private void ofServices() {
        for (String name : text(AGENT + "aux-services").split("\\s*,\\s*", -1)) {
            String service = AGENT + "aux-services." + name;
            String type = text(service + ".class");
            note(
                    !type.isEmpty()
                            && !type.equals("org.apache.hadoop.mapred.ShuffleHandler")
                            && !site.isSet(service + ".classpath"),
                    service + ".classpath",
                    "The agent has only MapReduce's shuffle on its class path, and will not start without %s. Name its jars here, or take it out of aux-services."
                            .formatted(name));
        }
        note(
                isOn("yarn.log-aggregation-enable")
                        && text("yarn.log-aggregation.retain-seconds").matches("0*[1-9]\\d*"),
                "yarn.log-aggregation.retain-seconds",
                "The manager deletes old uploaded logs itself, whether or not a history server runs.");
        note(
                !text("hadoop.http.authentication.type").equals("kerberos"),
                "hadoop.http.authentication.type",
                "Callers of the web port who are not signed in can only read. Give scripts that submit or kill over REST a token from heddle token create.");
    }

    private void ofScheduling() {
        for (String key : List.of(MANAGER + "scheduler.monitor.enable", "yarn.scheduler.fair.preemption")) {
            note(
                    isOn(key) && honoured.contains(key),
                    key,
                    "Heddle preempts only for an ask that can then start, and spares masters. To watch it first, set heddle.scheduler.preemption.observe-only.");
        }
    }

    private void ofMissingFeatures() {
        ifOn(
                "yarn.timeline-service.enabled",
                "Heddle publishes nothing to the timeline server and does not renew its tokens. It keeps a history of its own.");
        ifOn(
                "yarn.federation.enabled",
                "YARN's federation is not supported. heddle router puts many clusters behind one address.");
        ifOn(
                MANAGER + "opportunistic-container-allocation.enabled",
                "An ask for opportunistic containers gets guaranteed ones.");
        ifOn(MANAGER + "reservation-system.enable", "Resources cannot be booked ahead: those calls are refused.");
        ifOn(MANAGER + "resource-profiles.enabled", "There are no resource profiles: those calls are refused.");
    }

    private void ofOtherFiles() {
        Stream.of("hadoop-env.sh", "yarn-env.sh")
                .forEach(
                        file -> ifPresent(
                                file,
                                "This file is not read. Put the variables that containers inherit in the agent's environment, and JVM flags in HEDDLE_OPTS."));
        ifPresent(
                "log4j.properties",
                "The daemons log to standard error, and read this file only if -Dlog4j.configuration in HEDDLE_OPTS names it.");
        ifPresent(
                "hadoop-metrics2.properties",
                "YARN's metrics are not published through sinks or JMX. Scrape /metrics with Prometheus.");
    }

    private void ifOn(String key, String message) {
        note(isOn(key), key, message);
    }

    private void ifUnset(String key, String message) {
        note(!site.isSet(key), key, message);
    }

    private void ifPresent(String file, String message) {
        note(Files.exists(site.dir().resolve(file)), file, message);
    }

    private void note(boolean applies, String subject, String message) {
        if (applies) {
            found.add(new Difference(subject, message));
        }
    }

    private boolean isOn(String key) {
        return text(key).equalsIgnoreCase("true");
    }

    /** Variables that refer to one another without end are an error only in a key that a daemon reads. */
    private String text(String key) {
        try {
            return values.getTrimmed(key, "");
        } catch (IllegalStateException endless) {
            return values.getRaw(key).strip();
        }
    }
}
