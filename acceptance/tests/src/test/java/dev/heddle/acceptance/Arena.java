package dev.heddle.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.acceptance.Contest.Contestant;
import dev.heddle.acceptance.TestCluster.Maker;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.swarm.Application;
import dev.heddle.sim.swarm.Demand;
import dev.heddle.sim.swarm.FakeMaster;
import dev.heddle.sim.swarm.Lifetime;
import dev.heddle.sim.swarm.Swarm;
import dev.heddle.sim.swarm.Target;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;

/** A manager with a fake node, on which one {@link Contest} after another is held. */
final class Arena implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);

    /** Several rounds of the thread in which stock's Fair scheduler adds up demands. */
    private static final Duration SINKING_IN = Duration.ofMillis(300);

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final TestCluster cluster;
    private final Path queueFile;
    private final Swarm swarm;
    private final Map<Contestant, FakeMaster> masters = new LinkedHashMap<>();

    Arena(Path folder, Maker maker, Map<String, String> keys, String queueFileName, String queues) throws IOException {
        cluster = new TestCluster(folder, keys);
        queueFile = Files.writeString(cluster.conf().resolve(queueFileName), queues);
        swarm = new Swarm(Target.read(Settings.load(cluster.conf())), 0, 1);
        try {
            cluster.startManager(maker);
            swarm.addNodes(1, Contest.CLUSTER, 1, List.of());
            swarm.runUntilJoined(left -> {});
        } catch (IOException | RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** A bystander holds the whole cluster until everybody has asked, so that nobody wins by coming first. */
    void begin(Contest contest, String queues) throws IOException, YarnException {
        refresh(queues);
        FakeMaster bystander = submit("bystander", "bystander", RandomQueueFiles.BYSTANDER, Contest.CLUSTER, 1);
        await("the bystander holds the cluster", () -> bystander.containers() == 1);
        for (Contestant each : contest.contestants()) {
            FakeMaster master = submit(each.name(), each.user(), each.queue(), each.size(), each.containers());
            await(each.name() + " has asked", () -> master.polls() > 0);
            masters.put(each, master);
        }
        swarm.run(SINKING_IN);
        bystander.finish();
        await("something is granted", () -> masters.values().stream().anyMatch(master -> master.containers() > 0));
    }

    /** Lets some time pass, and says how many containers each contestant then holds. */
    Map<Contestant, Integer> holdingsAfter(Duration time) {
        swarm.run(time);
        Map<Contestant, Integer> holdings = new LinkedHashMap<>();
        masters.forEach((contestant, master) -> holdings.put(contestant, master.containers()));
        return holdings;
    }

    void end() {
        masters.values().forEach(FakeMaster::finish);
        await("every master has finished", () -> masters.values().stream().allMatch(FakeMaster::isFinished));
        masters.clear();
        swarm.run(SINKING_IN);
        assertThat(swarm.violations()).isEmpty();
    }

    @Override
    public void close() {
        swarm.close();
        cluster.close();
    }

    private FakeMaster submit(String name, String user, String queue, Resources size, int containers) {
        return swarm.submit(new Application(name, user, queue, POLL))
                .want(Demand.of(containers, size, Lifetime.FOREVER));
    }

    private void refresh(String queues) throws IOException, YarnException {
        Files.writeString(queueFile, queues);
        ResourceManagerAdministrationProtocol admin = ClientRMProxy.createRMProxy(
                new YarnConfiguration(cluster.hadoop()), ResourceManagerAdministrationProtocol.class);
        try {
            admin.refreshQueues(RefreshQueuesRequest.newInstance());
        } finally {
            RPC.stopProxy(admin);
        }
    }

    private void await(String what, BooleanSupplier done) {
        assertThat(swarm.runUntil(done, PATIENCE))
                .as("%s, in %s", what, cluster.folder())
                .isTrue();
    }
}
