package dev.heddle.fleet.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.Tree;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.bundle.Catalog;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.host.HostConfig;
import dev.heddle.fleet.host.Keeper;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.provider.Machine;
import dev.heddle.fleet.provider.Provider;
import dev.heddle.fleet.trust.FleetKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** A target in virtual time. Its hosts are real {@link Keeper}s with real files and hooks. Only the cloud is made up. */
final class World implements Provider {
    static final Target TARGET = Target.parse("east/prod/web/one");

    /** A service whose work is the number in the file {@code busy}, and whose hooks note each of their runs. */
    private static final Map<String, String> SERVICE = Map.of(
            "appspec.yml", """
                    version: 0.0
                    os: linux
                    files:
                      - source: app
                        destination: /opt/web
                    hooks:
                      ApplicationStop: [location: note]
                      ApplicationStart: [location: note]
                      ValidateService: [location: validate]
                    """,
            "note", "echo $LIFECYCLE_EVENT $HEDDLE_VERSION >>$HEDDLE_HOST_DATA/events",
            "validate", "test ! -e $HEDDLE_HOST_DATA/dislikes-$HEDDLE_VERSION",
            "values.yaml", """
                    fleet.drain:
                      start: echo drain >>$HEDDLE_HOST_DATA/events
                      busy: cat $HEDDLE_HOST_DATA/busy 2>/dev/null || echo 0
                    """);

    final MemoryRepository repository = new MemoryRepository();
    final FleetKey key = FleetKey.generate();
    final SortedMap<String, Machine> machines = new TreeMap<>();
    final List<Instant> keptAlive = new ArrayList<>();
    Instant now = Instant.parse("2026-01-01T00:00:00Z");

    /** How many of the machines that are asked for the cloud gives. */
    IntUnaryOperator granted = asked -> asked;

    Supplier<Duration> bootTime = () -> Duration.ZERO;

    /** Whether a new machine vanishes, and how long after it was asked for. */
    Supplier<Optional<Duration>> lossTime = Optional::empty;

    Consumer<String> removal = machines::remove;

    private final Path folder;
    private final Layers layers;
    private final Map<String, Keeper> keepers = new HashMap<>();
    private final Map<String, Instant> bootsAt = new HashMap<>();
    private final Map<String, Instant> lostAt = new HashMap<>();
    private int made;

    World(Path folder, String values) {
        this.folder = folder;
        layers = Layers.in(Tree.write(folder.resolve("config"), TARGET + "/values.yaml", values));
    }

    /** As a new process would open it. */
    Group group() {
        return new Group(
                TARGET,
                layers.values(TARGET),
                repository,
                key,
                this,
                () -> {
                    throw new AssertionError("no manager");
                },
                () -> now);
    }

    /** Makes a version of the service, with some of its files replaced. */
    Release publish(String version, String... pathsAndTexts) throws IOException {
        Path source = folder.resolve("source-" + version);
        SERVICE.forEach((path, text) -> Tree.write(source, path, text));
        Tree.write(Tree.write(source, "app/version", version, "app/only-in-" + version, ""), pathsAndTexts);
        Catalog catalog = new Catalog(repository, key);
        catalog.publish(Bundle.in(source), layers, TARGET.service(), version, null, folder.resolve("package.zip"));
        return catalog.release(TARGET, version);
    }

    /** Lets a second pass, in which every host takes a step. */
    void tick() throws IOException {
        now = now.plusSeconds(1);
        machines.keySet().removeIf(id -> lostAt.getOrDefault(id, Instant.MAX).isBefore(now));
        for (String id : machines.keySet()) {
            if (!keepers.containsKey(id) && bootsAt.get(id).isBefore(now)) {
                machines.put(id, new Machine(id, id, Machine.State.RUNNING));
                restartHost(id);
            }
            if (keepers.containsKey(id)) {
                keepers.get(id).step();
            }
        }
    }

    void run(int seconds) throws IOException {
        Group group = group();
        for (int i = 0; i < seconds; i++) {
            group.step();
            tick();
        }
    }

    Orders finishRollout() throws IOException {
        for (int i = 0; group().orders().rollout() != null; i++) {
            assertThat(i).as("steps of " + group().orders()).isLessThan(100);
            run(1);
        }
        return group().orders();
    }

    Orders deploy(Release release) throws IOException {
        group().deploy(release);
        return finishRollout();
    }

    /** Returns when this many hosts were first ready. */
    Instant scale(int size) throws IOException {
        Resizing resizing = new Resizing(group(), size);
        Instant readyAt = null;
        for (int i = 0; i < 1000; i++, tick()) {
            List<Host> hosts;
            try {
                hosts = resizing.step();
            } catch (FleetException refused) {
                continue;
            }
            if (readyAt == null && hosts.stream().filter(Host::isReady).count() >= size) {
                readyAt = now;
            }
            if (resizing.isDone(hosts)) {
                return readyAt;
            }
            resizing.obstacle(hosts).ifPresent(cause -> {
                throw new FleetException(cause);
            });
        }
        throw new AssertionError("never reached " + size);
    }

    Keeper restartHost(String id) throws IOException {
        keepers.put(
                id,
                new Keeper(
                        new HostConfig(
                                key.ticket(TARGET, Map.of()),
                                id,
                                "127.0.0.1",
                                folder.resolve(id),
                                folder.resolve(id).resolve("root"),
                                folder),
                        repository,
                        () -> now));
        return keepers.get(id);
    }

    Path data(String id) {
        return folder.resolve(id).resolve("service");
    }

    Path installed(String id) {
        return folder.resolve(id).resolve("root/opt/web");
    }

    List<String> events(String id) throws IOException {
        return Files.readAllLines(data(id).resolve("events"));
    }

    /** What each machine's disk holds. */
    List<String> versions() throws IOException {
        List<String> versions = new ArrayList<>();
        for (String id : machines.keySet()) {
            Path file = installed(id).resolve("version");
            versions.add(Files.exists(file) ? Files.readString(file) : "none");
        }
        return versions;
    }

    @Override
    public List<Machine> list() {
        return List.copyOf(machines.values());
    }

    @Override
    public void growTo(int size) {
        int asked = size
                - (int) machines.values().stream()
                        .filter(machine -> machine.state() != Machine.State.LEAVING)
                        .count();
        int given = asked > 0 ? granted.applyAsInt(asked) : 0;
        for (int i = 0; i < given; i++) {
            String id = "m" + ++made;
            machines.put(id, new Machine(id, "", Machine.State.STARTING));
            bootsAt.put(id, now.plus(bootTime.get()));
            lossTime.get().ifPresent(time -> lostAt.put(id, now.plus(time)));
        }
        if (given < asked) {
            throw new FleetException("No capacity");
        }
    }

    @Override
    public void remove(String id) {
        removal.accept(id);
    }

    @Override
    public void keepAlive(String id) {
        keptAlive.add(now);
    }
}
