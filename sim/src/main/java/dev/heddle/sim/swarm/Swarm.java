package dev.heddle.sim.swarm;

import static java.util.stream.Collectors.joining;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.SimulationException;
import dev.heddle.sim.rpc.Connection;
import dev.heddle.sim.rpc.Encoder;
import dev.heddle.sim.rpc.Identity;
import dev.heddle.sim.rpc.Loop;
import dev.heddle.sim.rpc.Method;
import dev.heddle.sim.rpc.Port;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdToLabelsProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeLabelProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.AddToClusterNodeLabelsRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerResourceManagerServiceProtos.ReplaceLabelsOnNodeRequestProto;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB;
import org.apache.hadoop.yarn.server.api.ResourceTrackerPB;
import org.jspecify.annotations.Nullable;

/**
 * Fake nodes and masters of one manager. It has no thread: its members act only while the caller is inside one of the
 * {@code run} methods, so a script can look at them and change them in between. Only {@link #interrupt} may come from
 * another thread.
 */
public final class Swarm implements AutoCloseable {
    private static final Method ADD_LABELS =
            new Method(ResourceManagerAdministrationProtocolPB.class, "addToClusterNodeLabels");
    private static final Method SET_LABELS =
            new Method(ResourceManagerAdministrationProtocolPB.class, "replaceLabelsOnNodes");
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final Duration JOINING_PATIENCE = Duration.ofSeconds(60);

    private final Identity identity;
    private final Loop loop;
    private final Port clientPort;
    private final Port masterPort;
    private final Port nodePort;
    private final Port adminPort;
    private final Commons commons;
    private final Submitter submitter;
    private final Turnstile turnstile = new Turnstile();
    private final int firstNode;
    private final List<FakeNode> nodes = new ArrayList<>();
    private final Set<FakeMaster> masters = new LinkedHashSet<>();
    private int labellings;
    private boolean leaving;
    private volatile boolean interrupted;

    /** Swarms that share a manager each need their own range of node numbers, which starts at {@code firstNode}. */
    public Swarm(Target target, int firstNode, long seed) {
        this.firstNode = firstNode;
        identity = new Identity(target.login(), target.hadoop());
        loop = new Loop(seed);
        clientPort = new Port(target.clients(), ApplicationClientProtocolPB.class, identity);
        masterPort = new Port(target.masters(), ApplicationMasterProtocolPB.class, identity);
        nodePort = new Port(target.nodes(), ResourceTrackerPB.class, identity);
        adminPort = new Port(target.admins(), ResourceManagerAdministrationProtocolPB.class, identity);
        Audit audit = new Audit(loop);
        commons = new Commons(
                loop,
                new Encoder(),
                new Meter(loop, List.of(clientPort, masterPort, nodePort)),
                audit,
                new Tokens(target.macAlgorithm(), audit));
        submitter = new Submitter(loop, clientPort);
    }

    /** Adds nodes that share {@code connections}. If there are labels, they are defined first and dealt out in turn. */
    public void addNodes(int count, Resources size, int connections, List<String> labels) {
        Footprint capacity = Footprint.of(size);
        List<Connection> pool = Stream.generate(() -> new Connection(loop, nodePort, identity.ownUser()))
                .limit(Math.min(count, connections))
                .toList();
        List<FakeNode> added = IntStream.range(0, count)
                .mapToObj(i -> new FakeNode(
                        commons,
                        pool.get(i % pool.size()),
                        firstNode + nodes.size() + i,
                        capacity,
                        labels.isEmpty() ? "" : labels.get(i % labels.size())))
                .toList();
        nodes.addAll(added);
        Runnable join = () -> added.forEach(node -> turnstile.enter(() -> node.register(turnstile::leave)));
        if (labels.isEmpty()) {
            join.run();
        } else {
            label(added, labels, join);
        }
    }

    public FakeMaster submit(Application application) {
        FakeMaster master = new FakeMaster(
                commons,
                new Connection(loop, masterPort, application.user()),
                new Holdings(commons, this::node),
                application.poll(),
                this::forget);
        masters.add(master);
        submitter.submit(application, master::admitted);
        return master;
    }

    /** Does something later, during a run. */
    public void after(Duration delay, Runnable action) {
        loop.after(delay, () -> {
            if (!leaving) {
                action.run();
            }
        });
    }

    /** Runs until every node has registered and every master has polled once, telling how many have yet to. */
    public void runUntilJoined(IntConsumer progress) {
        long advancedNanos = loop.nanos();
        for (int joining = joining(); joining > 0 && !interrupted; ) {
            progress.accept(joining);
            run(GLANCE);
            int before = joining;
            joining = joining();
            if (joining < before) {
                advancedNanos = loop.nanos();
            } else if (loop.nanos() - advancedNanos > JOINING_PATIENCE.toNanos()) {
                throw new SimulationException(
                        "For %d s the manager has admitted none of the last %d nodes and masters. Look at its log, and at its limits on running applications."
                                .formatted(JOINING_PATIENCE.toSeconds(), joining));
            }
        }
    }

    public void run(Duration time) {
        runUntil(() -> false, time);
    }

    /** Returns whether {@code done} came true in time. It is asked very often. */
    public boolean runUntil(BooleanSupplier done, Duration limit) {
        return loop.runUntil(() -> interrupted || done.getAsBoolean(), limit) && !interrupted;
    }

    /** Makes this run and every later one return at once, so that the caller gets to {@link #leave}. */
    public void interrupt() {
        interrupted = true;
        loop.wake();
    }

    public boolean isInterrupted() {
        return interrupted;
    }

    public void restartMeasurement() {
        commons.meter().restart();
    }

    /** Those started since the measurement began. */
    public long containers() {
        return commons.meter().started();
    }

    public Measurement measurement() {
        nodes.forEach(FakeNode::measureSilence);
        return commons.meter().read();
    }

    /** Every rule that was broken since the start. If a verdict is still open, the swarm runs on until it is not. */
    public List<Violation> violations() {
        runUntil(() -> !commons.audit().hasDoubts(), Audit.BENEFIT_OF_DOUBT);
        return commons.audit().violations();
    }

    /** Kills the applications and unregisters the nodes, also after a failure. Returns whether the manager heard it all in time. */
    public boolean leave(Duration limit) {
        leaving = true;
        turnstile.turnAwayTheWaiting();
        masters.forEach(FakeMaster::stop);
        submitter.killAll();
        boolean killed = !clientPort.wasReached() || loop.drain(submitter::isIdle, limit.dividedBy(2));
        Turnstile exit = new Turnstile();
        nodes.forEach(node -> exit.enter(() -> node.unregister(exit::leave)));
        return (!nodePort.wasReached() || loop.drain(() -> exit.pending() == 0, limit.dividedBy(2))) && killed;
    }

    @Override
    public void close() {
        loop.close();
        identity.close();
    }

    private void forget(FakeMaster master, ApplicationIdProto id) {
        masters.remove(master);
        submitter.forget(id);
    }

    private int joining() {
        return (labellings > 0 ? nodes.size() : turnstile.pending())
                + (int) masters.stream().filter(master -> master.polls() == 0).count();
    }

    private @Nullable FakeNode node(int number) {
        return number >= firstNode && number < firstNode + nodes.size() ? nodes.get(number - firstNode) : null;
    }

    private void label(List<FakeNode> some, List<String> labels, Runnable then) {
        AddToClusterNodeLabelsRequestProto.Builder define = AddToClusterNodeLabelsRequestProto.newBuilder();
        labels.forEach(label ->
                define.addNodeLabels(NodeLabelProto.newBuilder().setName(label).setIsExclusive(true)));
        ReplaceLabelsOnNodeRequestProto.Builder assign = ReplaceLabelsOnNodeRequestProto.newBuilder();
        some.forEach(node -> assign.addNodeToLabels(
                NodeIdToLabelsProto.newBuilder().setNodeId(node.id).addNodeLabels(node.partition)));
        Connection admin = new Connection(loop, adminPort, identity.ownUser());
        labellings++;
        admin.call(
                ADD_LABELS,
                define.build(),
                defined -> admin.call(SET_LABELS, assign.build(), assigned -> {
                    admin.close();
                    labellings--;
                    then.run();
                }));
    }
}
