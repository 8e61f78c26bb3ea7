package dev.heddle.bench.wire;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.heddle.sim.swarm.Load;
import dev.heddle.sim.swarm.Swarm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.Records;

/** A router over ten of Heddle's managers, each with idle nodes, beside the same calls made straight to the members. */
public final class TenMembers {
    private static final int MEMBERS = 10;
    private static final int NODES = 20;
    private static final int CLIENTS = 64;
    private static final int SUBMISSIONS = 4_000;
    private static final int REPORTS = 5_000;
    private static final int ROUNDS = 3;
    private static final int ROUTER_PORT = 8050;

    /** Ten optimising compilers would fill two cores for minutes. */
    private static final List<String> MEMBER_OPTIONS =
            List.of("-Xms256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ApplicationClientProtocol router = dial(ROUTER_PORT);
    private final List<ApplicationClientProtocol> members = IntStream.range(0, MEMBERS)
            .mapToObj(member -> dial(port(member, 0)))
            .toList();

    private TenMembers() {}

    public static void main(String[] args) throws IOException, InterruptedException, ExecutionException, YarnException {
        Path folder = Files.createTempDirectory("heddle-bench");
        List<ManagerProcess> managers = new ArrayList<>();
        List<Swarm> swarms = new ArrayList<>();
        TenMembers bench = new TenMembers();
        try {
            for (int member = 0; member < MEMBERS; member++) {
                managers.add(
                        new ManagerProcess(Contender.HEDDLE, List.of("default"), MEMBER_OPTIONS, settings(member)));
                Swarm swarm = managers.get(member).swarm();
                swarms.add(swarm);
                swarm.addNodes(NODES, Load.Standard.GIANT.load().nodeSize(), 1, List.of());
                swarm.runUntilJoined(left -> {});
                bench.threads.execute(() -> swarm.run(Duration.ofMinutes(30)));
            }
            Process router = startRouter(folder, managers);
            try {
                bench.measure(router.toHandle());
            } finally {
                router.destroyForcibly().waitFor();
            }
        } finally {
            swarms.forEach(Swarm::interrupt);
            bench.threads.shutdown();
            for (ManagerProcess manager : managers) {
                manager.close();
            }
            swarms.forEach(Swarm::close);
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    private static int port(int member, int role) {
        return 9000 + 10 * member + role;
    }

    private static Map<String, String> settings(int member) {
        Map<String, String> keys = new HashMap<>(Map.of("heddle.limits.user.calls-per-second", "1000000"));
        List<String> roles = List.of("", "scheduler.", "resource-tracker.", "admin.", "webapp.");
        roles.forEach(role ->
                keys.put("yarn.resourcemanager." + role + "address", "127.0.0.1:" + port(member, roles.indexOf(role))));
        return keys;
    }

    private static Process startRouter(Path folder, List<ManagerProcess> managers)
            throws IOException, InterruptedException {
        Configuration site = new Configuration(false);
        site.set("heddle.data.dir", folder.toString());
        site.set("yarn.router.bind-host", "127.0.0.1");
        site.set("heddle.limits.user.calls-per-second", "1000000");
        site.set(
                "heddle.clusters",
                IntStream.range(0, MEMBERS).mapToObj(member -> "c" + member).collect(joining(",")));
        for (int member = 0; member < MEMBERS; member++) {
            site.set(
                    "heddle.cluster.c" + member + ".conf",
                    managers.get(member).folder().toString());
        }
        Contender.save(site, folder.resolve("yarn-site.xml"));
        Path log = folder.resolve("log");
        Process router = new ProcessBuilder("bin/heddle", "router", "--conf", folder.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        while (!Files.readString(log).contains("Router ready")) {
            if (router.waitFor(100, TimeUnit.MILLISECONDS)) {
                throw new IllegalStateException("The router has stopped:\n" + Files.readString(log));
            }
        }
        return router;
    }

    private static ApplicationClientProtocol dial(int port) {
        Configuration hadoop = new Configuration();
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        return (ApplicationClientProtocol)
                YarnRPC.create(hadoop).getProxy(ApplicationClientProtocol.class, address, hadoop);
    }

    /** Round 0 is the warm-up. */
    private void measure(ProcessHandle process)
            throws InterruptedException, ExecutionException, IOException, YarnException {
        for (int round = 0; round <= ROUNDS; round++) {
            long start = System.nanoTime();
            submit(members);
            long middle = System.nanoTime();
            double cpuBefore = cpuMillis(process);
            List<ApplicationId> routed = submit(List.of(router));
            System.out.printf(
                    "round %d: submissions a second: %,.0f straight, %,.0f routed; the router's CPU for one: %.1f ms%n",
                    round,
                    SUBMISSIONS * 1e9 / (middle - start),
                    SUBMISSIONS * 1e9 / (System.nanoTime() - middle),
                    (cpuMillis(process) - cpuBefore) / SUBMISSIONS);
            report(routed);
        }
    }

    private static double cpuMillis(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toMillis();
    }

    /** Each is a new id and then its submission. */
    private List<ApplicationId> submit(List<ApplicationClientProtocol> targets)
            throws InterruptedException, ExecutionException {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Future<ApplicationId>> calls = clients.invokeAll(IntStream.range(0, SUBMISSIONS)
                    .<Callable<ApplicationId>>mapToObj(turn -> () -> submitTo(targets.get(turn % targets.size())))
                    .toList());
            List<ApplicationId> ids = new ArrayList<>();
            for (Future<ApplicationId> call : calls) {
                ids.add(call.get());
            }
            return ids;
        } finally {
            clients.shutdown();
        }
    }

    private static ApplicationId submitTo(ApplicationClientProtocol target) throws IOException, YarnException {
        ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
        context.setApplicationId(
                target.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId());
        context.setUnmanagedAM(true);
        context.setResource(Resource.newInstance(1024, 1));
        context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
        target.submitApplication(SubmitApplicationRequest.newInstance(context));
        return context.getApplicationId();
    }

    /** One client asks for each report through the router and then straight, so both see the same noise. */
    private void report(List<ApplicationId> ids) throws IOException, YarnException {
        long[] routed = new long[REPORTS];
        long[] straight = new long[REPORTS];
        List<String> homes = new ArrayList<>();
        for (int turn = 0; turn < REPORTS; turn++) {
            GetApplicationReportRequest request = GetApplicationReportRequest.newInstance(ids.get(turn % ids.size()));
            long start = System.nanoTime();
            String home =
                    router.getApplicationReport(request).getApplicationReport().getRMClusterId();
            long middle = System.nanoTime();
            members.get(Integer.parseInt(home.substring(1))).getApplicationReport(request);
            straight[turn] = System.nanoTime() - middle;
            routed[turn] = middle - start;
            homes.add(home);
        }
        System.out.printf(
                "  a report, median and 99th percentile: %s straight, %s routed%n  reports by home: %s%n",
                percentiles(straight),
                percentiles(routed),
                homes.stream().collect(groupingBy(home -> home, TreeMap::new, counting())));
    }

    private static String percentiles(long[] nanos) {
        Arrays.sort(nanos);
        return "%.2f and %.2f ms".formatted(nanos[nanos.length / 2] / 1e6, nanos[nanos.length * 99 / 100] / 1e6);
    }
}
