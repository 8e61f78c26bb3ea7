package dev.heddle.agent.cgroups;

import static java.util.Objects.requireNonNull;

import dev.heddle.agent.tools.KernelFile;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The cgroup under which the agent makes one for each container. Any thread may call it. */
public final class Hierarchy {
    private static final Logger LOG = LoggerFactory.getLogger(Hierarchy.class);
    private static final String KEYS = "yarn.nodemanager.linux-container-executor.cgroups.";

    /** These cost nothing, and make measuring and killing exact, so they are used wherever they can be. */
    private static final Set<Controller> WELCOME =
            EnumSet.of(Controller.CPU_TIME, Controller.MEMORY, Controller.PROCESSES);

    /** Where it is: {@code path} is under the mount, or with {@code ./} under the agent's own cgroup. */
    public record Config(Path mount, Setting<String> path) {
        public static Config read(Settings site) {
            Optional<String> versionTwo =
                    site.optionalText(KEYS + "v2.mount-path").value();
            // The version is read from the mount.
            site.honour(KEYS + "v2.enabled");
            Setting<String> path = site.text(KEYS + "hierarchy", "/hadoop-yarn");
            if (!path.value().matches("(\\.?/)?[\\w@:-][\\w@:./-]*")
                    || path.value().contains("..")) {
                throw path.invalid("this is not a cgroup's path. Write one such as /hadoop-yarn.");
            }
            return new Config(
                    Path.of(site.optionalText(KEYS + "mount-path")
                            .value()
                            .or(() -> versionTwo)
                            .orElse("/sys/fs/cgroup")),
                    path);
        }
    }

    private final Config config;
    private final boolean unified;
    private final Map<Controller, Path> tops = new EnumMap<>(Controller.class);

    /**
     * Makes it, if need be.
     *
     * @throws ConfigException if a controller that is needed is missing, or cannot be written
     */
    public Hierarchy(Config config, Set<Controller> needed) {
        this.config = config;
        unified = Files.exists(config.mount().resolve("cgroup.controllers"));
        for (Controller controller : Controller.values()) {
            try {
                if (needed.contains(controller) || WELCOME.contains(controller)) {
                    tops.put(controller, prepare(controller));
                }
            } catch (IOException e) {
                if (needed.contains(controller)) {
                    throw config.path()
                            .invalid(
                                    ("the agent cannot use the %s controller there: %s. Run it as root, give it that cgroup,"
                                                    + " or switch off the limit that needs it.")
                                            .formatted(
                                                    nameOf(controller),
                                                    e.getClass() == IOException.class ? e.getMessage() : e));
                }
                LOG.info("Measuring without the {} controller: {}", nameOf(controller), e.toString());
            }
        }
    }

    private Path prepare(Controller controller) throws IOException {
        Path root = rootOf(controller);
        String name = nameOf(controller);
        if (unified
                ? !name.isEmpty() && !lists(root.resolve("cgroup.controllers"), name)
                : !Files.exists(root.resolve("cgroup.procs"))) {
            throw new IOException("it is not mounted under " + config.mount());
        }
        Path top = Files.createDirectories(root.toRealPath().resolve(pathIn(name)));
        if (!Files.isWritable(top)) {
            throw new AccessDeniedException(top.toString());
        }
        Path level = root.toRealPath();
        for (Path part : level.relativize(top)) {
            passDown(controller, level, level.resolve(part));
            level = level.resolve(part);
        }
        enable(controller, top);
        return top;
    }

    /** In version 2 a child has only the controllers that its parent enables. In version 1 a new cpuset is empty. */
    private void passDown(Controller controller, Path parent, Path child) throws IOException {
        enable(controller, parent);
        if (!unified && controller == Controller.CPUSET) {
            for (String file : List.of("cpuset.cpus", "cpuset.mems")) {
                if (KernelFile.read(child + "/" + file).isBlank()) {
                    Cgroup.write(
                            child.resolve(file),
                            KernelFile.read(parent + "/" + file).strip());
                }
            }
        }
    }

    private void enable(Controller controller, Path parent) throws IOException {
        Path switches = parent.resolve("cgroup.subtree_control");
        if (unified && !controller.inVersionTwo.isEmpty() && !lists(switches, controller.inVersionTwo)) {
            Cgroup.write(switches, "+" + controller.inVersionTwo);
        }
    }

    private static boolean lists(Path file, String name) {
        return List.of(KernelFile.read(file.toString()).split("\\s+", -1)).contains(name);
    }

    private String nameOf(Controller controller) {
        return unified ? controller.inVersionTwo : controller.inVersionOne;
    }

    private Path rootOf(Controller controller) {
        return unified ? config.mount() : config.mount().resolve(controller.inVersionOne);
    }

    /** Relative to a hierarchy's root. */
    private Path pathIn(String controller) {
        String path = config.path().value();
        String own = !path.startsWith("./")
                ? ""
                : KernelFile.read("/proc/self/cgroup")
                        .lines()
                        .map(line -> line.split(":", 3))
                        .filter(fields -> unified
                                ? fields[1].isEmpty()
                                : List.of(fields[1].split(",", -1)).contains(controller))
                        .map(fields -> fields[2])
                        .findFirst()
                        .orElse("");
        return Path.of(".", own, path).normalize();
    }

    public boolean isUnified() {
        return unified;
    }

    /** The parent of all containers' cgroups. */
    public Cgroup top() {
        return of(tops);
    }

    public Cgroup create(String name) throws IOException {
        Cgroup cgroup = of(children(name));
        for (Path folder : cgroup.folders()) {
            Files.createDirectories(folder);
        }
        return cgroup;
    }

    /** With the controllers that it was made with, which an earlier agent may have chosen otherwise. */
    public Optional<Cgroup> find(String name) {
        Map<Controller, Path> folders = children(name);
        folders.values().removeIf(Files::notExists);
        return folders.isEmpty() ? Optional.empty() : Optional.of(of(folders));
    }

    /** The path of a container's cgroup as an image's engine takes it, if that is the same for every controller. */
    public Optional<String> commonPath(String name) {
        List<Path> paths = tops.keySet().stream()
                .map(controller -> pathIn(nameOf(controller)))
                .distinct()
                .toList();
        return paths.size() == 1 ? Optional.of("/" + paths.get(0).resolve(name)) : Optional.empty();
    }

    /** From every hierarchy of the machine, because an image's engine makes it in all of them. */
    public void remove(String name) throws IOException {
        Set<Path> folders = new LinkedHashSet<>(children(name).values());
        if (!unified) {
            commonPath(name)
                    .ifPresent(path -> Stream.of(
                                    requireNonNull(config.mount().toFile().listFiles()))
                            .forEach(root -> folders.add(Path.of(root + path))));
        }
        for (Path folder : folders) {
            Cgroup.remove(folder);
        }
    }

    private Map<Controller, Path> children(String name) {
        Map<Controller, Path> folders = new EnumMap<>(tops);
        folders.replaceAll((controller, top) -> top.resolve(name));
        return folders;
    }

    private Cgroup of(Map<Controller, Path> folders) {
        return unified ? new CgroupV2(folders) : new CgroupV1(folders);
    }
}
