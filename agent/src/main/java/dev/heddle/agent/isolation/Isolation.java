package dev.heddle.agent.isolation;

import dev.heddle.agent.cgroups.Cgroup;
import dev.heddle.agent.cgroups.Controller;
import dev.heddle.agent.cgroups.Hierarchy;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.image.Engine;
import dev.heddle.agent.image.ImageConfig;
import dev.heddle.agent.image.ImageRequest;
import dev.heddle.agent.image.Mount;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.process.Start;
import dev.heddle.agent.state.Shelf;
import dev.heddle.agent.users.Identity;
import dev.heddle.agent.users.Users;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts each container under all that the site has asked for, or fails it: nothing is left out in silence. Any thread may call
 * it, and one at a time for each container.
 */
public final class Isolation {
    private static final Logger LOG = LoggerFactory.getLogger(Isolation.class);

    /** Present where containers have cgroups. */
    private record Confining(
            Hierarchy cgroups,
            Limits limits,
            Optional<Bandwidth> bandwidth,
            Optional<Numa> numa,
            Optional<Engine> engine) {}

    /** What the node has: the parts that others need too, and what it offers. */
    public record Node(Optional<Users> users, Gpus gpus, long memoryMb, int cores, List<Path> localDirs) {}

    private final ImageConfig images;
    private final Optional<Users> users;
    private final Gpus gpus;
    private final Optional<Confining> confining;
    private final Holdings holdings;

    /** Throws {@link ConfigException} if this machine cannot do what is asked. */
    public Isolation(IsolationConfig config, Node node, Shelf shelf) throws IOException {
        images = config.images();
        users = node.users();
        gpus = node.gpus();
        confining = config.controllers().isEmpty() ? Optional.empty() : Optional.of(confining(config, node));
        holdings = new Holdings(
                shelf,
                confining.flatMap(Confining::numa),
                gpus,
                config.bandwidth().isPresent());
    }

    private static Confining confining(IsolationConfig config, Node node) {
        Hierarchy cgroups = new Hierarchy(config.cgroups(), config.controllers());
        try {
            return new Confining(
                    cgroups,
                    new Limits(config.limits(), node.cores(), node.localDirs(), cgroups.top()),
                    config.bandwidth().isEmpty()
                            ? Optional.empty()
                            : Optional.of(new Bandwidth(
                                    config.bandwidth().get(),
                                    node.cores(),
                                    config.limits().strict())),
                    config.numa().map(topology -> new Numa(topology.nodes(node.memoryMb(), node.cores()))),
                    config.images().allowed().value()
                            ? Optional.of(new Engine(config.images(), cgroups))
                            : Optional.empty());
        } catch (IOException e) {
            throw new ConfigException(
                    "The agent cannot limit containers as its settings ask: %s. Mend that, or switch the limit off."
                            .formatted(e.getMessage()),
                    e);
        }
    }

    /** Refuses a user or an image that is not allowed, and pulls the image. It comes before any of the user's files is touched. */
    public void admit(Account user, Map<String, String> variables) throws IOException {
        identityOf(user);
        Optional<ImageRequest> image = ImageRequest.read(variables, images);
        if (image.isPresent()) {
            engine().fetch(image.get().image());
        }
    }

    /** Writes a container's launch script. */
    public interface Author {
        Workspaces.Workspace layOut(Workspaces.Surroundings surroundings) throws IOException;
    }

    /** Makes all that the container runs in, and says how to start it. Even if this fails, {@link #release} must follow. */
    public Start confine(Claim claim, Map<String, String> variables, Author author) throws IOException {
        release(claim.container());
        Optional<ImageRequest> image = ImageRequest.read(variables, images);
        Holding holding = confining.isEmpty() && gpus.count() == 0
                ? Holding.nothing(claim.container())
                : holdings.take(claim, image.isPresent());
        Optional<Cgroup> cgroup = confining.isEmpty()
                ? Optional.empty()
                : Optional.of(confining.get().cgroups().create(claim.container()));
        if (cgroup.isPresent()) {
            limit(cgroup.get(), claim, holding);
        }
        Workspaces.Workspace workspace =
                author.layOut(new Workspaces.Surroundings(gpus.variables(holding.gpus()), image.isPresent()));
        if (image.isPresent()) {
            List<Mount> own = Stream.concat(
                            workspace.ownFolders().stream().map(folder -> Mount.of(folder, true)),
                            workspace.sharedFolders().stream()
                                    .filter(Files::isDirectory)
                                    .map(folder -> Mount.of(folder, false)))
                    .toList();
            engine().create(
                            claim.container(),
                            image.get(),
                            identityOf(claim.user()),
                            own,
                            gpus.ids(holding.gpus()),
                            workspace.script());
            return new Start(
                    engine().command(),
                    engine().startsFromInside() ? cgroup.orElseThrow().doors() : List.of(),
                    cgroup,
                    true);
        }
        return plain(holding, claim.user(), cgroup, List.of(workspace.script().toString()));
    }

    /** How to start bash with these arguments under all that a running container is under. */
    public Start enter(String container, Account user, List<String> arguments, boolean onTerminal) throws IOException {
        Optional<Holding> holding = holdings.of(container);
        Optional<Cgroup> cgroup = cgroupOf(container);
        if ((confining.isPresent() && cgroup.isEmpty()) || (gpus.count() > 0 && holding.isEmpty())) {
            throw new IOException("the container's limits are not in place");
        }
        return isInImage(container)
                ? new Start(engine().entering(container, arguments, onTerminal), List.of(), cgroup, true)
                : plain(holding.orElse(Holding.nothing(container)), user, cgroup, arguments);
    }

    private Start plain(Holding holding, Account user, Optional<Cgroup> cgroup, List<String> arguments)
            throws IOException {
        List<String> command = new ArrayList<>(gpus.masking(holding.gpus()));
        if (users.isPresent()) {
            command.addAll(users.get().becoming(user));
        }
        command.add("/bin/bash");
        command.addAll(arguments);
        return new Start(command, cgroup.map(Cgroup::doors).orElse(List.of()), cgroup, false);
    }

    /** An engine that is set up otherwise may put its container elsewhere, where no limit would hold. */
    public void verify(Claim claim, Start start) throws IOException {
        if (start.inImage()) {
            String container = claim.container();
            // Some limits are not inherited by the cgroup that the engine has just made.
            resize(claim);
            long pid = engine().firstProcessOf(container);
            if (pid > 0
                    && !start.cgroup().orElseThrow().holdsBeneath(pid)
                    && engine().firstProcessOf(container) == pid) {
                throw new IOException("the engine put it outside its cgroup. Give the engine the cgroupfs driver");
            }
        }
    }

    /** Puts a running container's new size in force. */
    public void resize(Claim claim) throws IOException {
        Optional<Cgroup> cgroup = cgroupOf(claim.container());
        Optional<Holding> holding = cgroup.isEmpty() ? Optional.empty() : holdings.resize(claim);
        if (holding.isPresent()) {
            limit(cgroup.orElseThrow(), claim, holding.get());
        }
    }

    private void limit(Cgroup cgroup, Claim claim, Holding holding) throws IOException {
        Confining parts = confining.orElseThrow();
        if (parts.numa().isPresent() && cgroup.has(Controller.CPUSET)) {
            parts.numa().get().bind(cgroup, holding.numa());
        }
        if (parts.bandwidth().isPresent() && holding.trafficClass() != 0) {
            parts.bandwidth().get().apply(cgroup, holding.trafficClass(), claim.cores());
        }
        parts.limits().apply(cgroup, claim.memoryBytes(), claim.cores());
    }

    public Optional<Cgroup> cgroupOf(String container) {
        return confining.flatMap(parts -> parts.cgroups().find(container));
    }

    public boolean isInImage(String container) {
        return holdings.of(container).filter(Holding::inImage).isPresent();
    }

    /** Frees what a container held, once its processes are gone. */
    public void release(String container) {
        Holding holding = holdings.of(container).orElse(null);
        if (holding == null) {
            return;
        }
        try {
            if (confining.isPresent()) {
                dismantle(confining.get(), holding);
            }
        } catch (IOException e) {
            LOG.warn("Cannot clear away all that {} ran in: {}", container, e.getMessage());
        }
        holdings.free(container);
    }

    private static void dismantle(Confining parts, Holding holding) throws IOException {
        if (holding.inImage() && parts.engine().isPresent()) {
            parts.engine().get().remove(holding.container());
        }
        if (holding.trafficClass() != 0 && parts.bandwidth().isPresent()) {
            parts.bandwidth().get().remove(holding.trafficClass());
        }
        parts.cgroups().remove(holding.container());
    }

    /** Frees what the last agent's other containers held. */
    public void releaseAllBut(Set<String> running) {
        holdings.containers().stream()
                .filter(container -> !running.contains(container))
                .forEach(this::release);
    }

    /** Whose processes and files a user's containers have. */
    public Identity identityOf(Account user) throws IOException {
        return users.isPresent() ? users.get().of(user) : Identity.ofAgent();
    }

    private Engine engine() {
        return confining.flatMap(Confining::engine).orElseThrow();
    }
}
