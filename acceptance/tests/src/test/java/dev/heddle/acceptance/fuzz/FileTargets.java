package dev.heddle.acceptance.fuzz;

import static dev.heddle.acceptance.fuzz.Hidden.call;
import static dev.heddle.acceptance.fuzz.Target.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.heddle.agent.disk.DiskConfig;
import dev.heddle.agent.health.HealthScript;
import dev.heddle.agent.image.ImageConfig;
import dev.heddle.agent.launch.LaunchConfig;
import dev.heddle.agent.logs.LogConfig;
import dev.heddle.agent.meter.MemoryPolicy;
import dev.heddle.agent.protocol.Tracker;
import dev.heddle.agent.services.ServiceConfig;
import dev.heddle.agent.users.Users;
import dev.heddle.manager.config.ManagerConfig;
import dev.heddle.manager.nodes.HostLists;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.pack.GpuNode;
import dev.heddle.sim.pack.Pod;
import dev.heddle.sim.trace.Model;
import dev.heddle.sim.trace.Trace;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.TextFile;
import dev.heddle.yarn.config.XmlReader;
import dev.heddle.yarn.queues.QueueSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;

/** The files that operators write. What a file includes comes from memory, never from the disk. */
final class FileTargets {
    private static final String SITE = """
            yarn.resource-types=yarn.io/gpu,disk
            yarn.resource-types.disk.units=Mi
            yarn.log-aggregation-enable=true
            yarn.nodemanager.aux-services=mapreduce_shuffle
            yarn.nodemanager.log-dirs=/logs
            yarn.nodemanager.resource.network.enabled=true
            yarn.resourcemanager.ha.enabled=true
            yarn.resourcemanager.ha.rm-ids=a,b
            yarn.resourcemanager.cluster-id=c
            yarn.resourcemanager.hostname.a=a.invalid
            yarn.resourcemanager.hostname.b=b.invalid
            hadoop.zk.address=z.invalid:2181
            yarn.nodemanager.aux-services.mapreduce_shuffle.class=Shuffle
            yarn.nodemanager.container-executor.class=org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor
            yarn.nodemanager.runtime.linux.allowed-runtimes=default,docker
            heddle.notify.hooks=ops
            heddle.notify.hook.ops.url=https://chat.invalid/hook
            """;
    private static final String XML = """
            <?xml version="1.0" encoding="UTF-8"?>
            <!DOCTYPE configuration [<!ENTITY n "2">]>
            <configuration xmlns:xi="http://www.w3.org/2001/XInclude">
            <property><name>yarn.resource-types</name><value>a&n;,${b}</value><final>true</final></property>
            <property name="b" value="x.y/z"/><!-- c -->
            <xi:include href="file:/more.xml"><xi:fallback><property><name>c</name><value><![CDATA[1]]></value></property></xi:fallback></xi:include>
            </configuration>""";
    private static final String[] CAPACITY = {"""
        root.queues=a,b
        root.a.capacity=60.5
        root.b.capacity=39.5
        root.a.maximum-capacity=80
        root.a.user-limit-factor=2
        root.a.minimum-user-limit-percent=25
        root.a.user-settings.ann.weight=1.5
        root.a.ordering-policy=fair
        root.a.acl_submit_applications=ann ops
        root.b.state=STOPPED
        root.b.maximum-application-lifetime=60
        root.b.maximum-allocation=memory=2048,vcores=2
        maximum-am-resource-percent=0.2
        maximum-applications=100
        queue-mappings=u:ann:a,g:ops:root.b,u:%user:%primary_group
        """, """
        root.queues=a,b
        root.a.capacity=[memory=4Gi,vcores=4,disk=1G]
        root.a.maximum-capacity=[memory=8192,vcores=8]
        root.b.capacity=[memory=1024,vcores=1]
        root.b.priority=3
        user.ann.max-parallel-apps=2
        node-locality-delay=10
        """, """
        root.queues=a,b
        root.a.capacity=3w
        root.b.capacity=1w
        root.a.accessible-node-labels=x
        root.a.accessible-node-labels.x.capacity=1w
        root.b.auto-queue-creation-v2.enabled=true
        root.b.auto-queue-creation-v2.leaf-template.capacity=2w
        mapping-rule-format=json
        mapping-rule-json={"rules":[{"type":"user","matches":"*","policy":"custom","customPlacement":"root.b.%user","fallbackResult":"skip","create":true}]}
        """};
    private static final String[] FAIR = {"""
        <allocations><queue name="a"><minResources>1024 mb, 2 vcores</minResources>\
        <maxResources>50% memory, 25.5% cpu</maxResources><weight>2.5</weight><maxRunningApps>5</maxRunningApps>\
        <maxAMShare>0.3</maxAMShare><aclSubmitApps>ann ops</aclSubmitApps></queue></allocations>""", """
        <allocations><queue name="b" type="parent"><maxChildResources>memory-mb=2048, vcores=2, disk=5</maxChildResources>\
        <schedulingPolicy>drf</schedulingPolicy><fairSharePreemptionTimeout>30</fairSharePreemptionTimeout>\
        <fairSharePreemptionThreshold>0.5</fairSharePreemptionThreshold><queue name="c"/></queue>\
        <queueMaxResourcesDefault>40%</queueMaxResourcesDefault></allocations>""", """
        <allocations><queue name="b" type="parent"/><user name="ann"><maxRunningApps>3</maxRunningApps></user>\
        <queuePlacementPolicy><rule name="specified" create="false"/>\
        <rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>\
        <rule name="default" queue="b.d"/></queuePlacementPolicy></allocations>"""};

    private final Path folder;
    private final Settings site;

    FileTargets(Path folder) throws IOException {
        this.folder = folder;
        Files.writeString(folder.resolve("yarn-site.xml"), xml("", SITE));
        site = Settings.load(folder);
    }

    List<Target> all() {
        Class<ConfigException> config = ConfigException.class;
        Class<SimulationException> sim = SimulationException.class;
        return List.of(
                Target.of("xml", config, this::siteFile, XML),
                settings("manager-settings", ManagerConfig::read),
                settings("agent-settings", FileTargets::agentSettings),
                Target.of(
                        "capacity",
                        config,
                        input -> compile(QueueSource.Kind.CAPACITY, xml("yarn.scheduler.capacity.", text(input))),
                        CAPACITY),
                Target.of("fair", config, input -> compile(QueueSource.Kind.FAIR, text(input)), FAIR),
                Target.of("hosts", config, input -> hosts("hosts", input), "a b # c\n10.0.0.1\n"),
                Target.of(
                        "hosts-xml",
                        config,
                        input -> hosts("hosts.xml", input),
                        "<hosts><host><name>a, b</name><timeout>-1</timeout></host></hosts>"),
                Target.of("executor", config, this::executorFile, """
                        min.user.id=1000 # c
                        banned.users=root,bin
                        [docker]
                        module.enabled=true
                        docker.binary=/bin/podman
                        docker.allowed.ro-mounts=/etc,/usr
                        docker.trusted.registries=local
                        docker.allowed.capabilities=CHOWN
                        """),
                Target.of(
                        "traces",
                        sim,
                        input -> Trace.read(write("trace", input), null, Model.DEFAULT),
                        "job,queue,submit_seconds,containers,memory_mb,cores,run_seconds,gpus\n\"j\",q,1.5,2,512,0.5,9,1\n",
                        "j0\t4\t4\t1000\t2000\t30\nj1\t9\t5\t1e9\t0\t7\n",
                        "0;1,5;20;1;0,01;7;1;3;0\n"),
                Target.of(
                        "pods",
                        sim,
                        input -> Pod.read(write("pods", input)),
                        "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\np,4000,1024,1,500,A|B\n"),
                Target.of("gpu-nodes", sim, input -> GpuNode.read(write("nodes", input)), "n,64000,262144,8,A\n"));
    }

    private void siteFile(byte[] input) throws IOException {
        siteWith(TextFile.read(write("site.xml", input)).orElseThrow()).resourceTypes();
    }

    private Settings siteWith(String xml) {
        return site.under(Property.allIn(XmlReader.parse(folder.resolve("site.xml"), xml, other -> Optional.empty())));
    }

    /** Each line's first character chooses among the keys that the reader asks for, and the rest is its value. */
    private Target settings(String name, Consumer<Settings> reader) {
        Settings asked = site.under(List.of());
        reader.accept(asked);
        List<String> keys = ((Set<?>) call(asked, "honoured"))
                .stream().map(String::valueOf).sorted().toList();
        Target.Parser parser = input -> {
            String lines = text(input)
                    .lines()
                    .filter(line -> line.length() > 1)
                    .map(line -> keys.get(line.charAt(0) % keys.size()) + "=" + line.substring(1))
                    .collect(joining("\n"));
            reader.accept(siteWith(xml("", lines)));
        };
        List<byte[]> seeds = IntStream.range(0, keys.size())
                .mapToObj(key -> {
                    String value = site.hadoop().getRaw(keys.get(key));
                    // Past the characters that end a line.
                    return ((char) (key + keys.size()) + (value == null ? "" : value)).getBytes(UTF_8);
                })
                .toList();
        return new Target(name, ConfigException.class, parser, seeds);
    }

    /** Not {@code AgentConfig.read}, whose other parts open files that the settings name. */
    private static void agentSettings(Settings settings) {
        Tracker.Managers.read(settings);
        DiskConfig.read(settings);
        LaunchConfig.read(settings);
        LogConfig.read(settings);
        ServiceConfig.readAll(settings);
        HealthScript.readAll(settings);
        MemoryPolicy.read(settings, false);
        call("agent.AgentConfig$Listening", "read", settings);
        call("agent.isolation.Limits$Config", "read", settings);
        call("agent.isolation.Bandwidth$Config", "read", settings);
        call("agent.cgroups.Hierarchy$Config", "read", settings);
    }

    private void compile(QueueSource.Kind kind, String text) {
        new QueueSource(kind, "queues.xml", text, Map.of()).compile(site);
    }

    private void hosts(String file, byte[] input) throws IOException {
        write(file, input);
        HostLists.read(siteWith(xml("", "yarn.resourcemanager.nodes.exclude-path=" + file)));
    }

    private void executorFile(byte[] input) throws IOException {
        write("container-executor.cfg", input);
        Settings file = (Settings) call("agent.isolation.ExecutorFile", "read", site);
        Users.Config.read(site, () -> file);
        ImageConfig.read(site, () -> file);
    }

    private Path write(String name, byte[] input) throws IOException {
        return Files.write(folder.resolve(name), input);
    }

    /** From lines of {@code key=value}, of which far more mutations stay well-formed. */
    private static String xml(String prefix, String lines) {
        return lines.lines()
                .map(line -> StringEscapeUtils.escapeXml10(line).split("=", 2))
                .filter(parts -> parts.length == 2)
                .map(parts ->
                        "<property><name>" + prefix + parts[0] + "</name><value>" + parts[1] + "</value></property>")
                .collect(joining("\n", "<configuration>", "</configuration>"));
    }
}
