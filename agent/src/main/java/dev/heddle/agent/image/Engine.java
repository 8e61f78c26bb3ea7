package dev.heddle.agent.image;

import dev.heddle.agent.cgroups.Hierarchy;
import dev.heddle.agent.tools.KernelFile;
import dev.heddle.agent.tools.Tool;
import dev.heddle.agent.users.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The {@code podman} or {@code docker} command. It only provides the file system and the namespaces: its container goes
 * beneath the agent's own cgroup for it, so limits, metering and signals need nothing from the engine. Any thread may call it.
 */
public final class Engine {
    private static final Duration PULL_LIMIT = Duration.ofMinutes(30);

    /** The first process of a namespace ignores SIGTERM unless it handles it, so the container's own is its child. */
    private static final String INIT = "umask 027; /bin/bash \"$0\"; exit $?";

    private final ImageConfig config;
    private final Hierarchy cgroups;
    private final boolean isPodman;
    private final List<String> command = new ArrayList<>();

    /** Throws {@link ConfigException} if there is no engine that can be used. */
    public Engine(ImageConfig config, Hierarchy cgroups) {
        this.config = config;
        this.cgroups = cgroups;
        command.add(config.command()
                .or(() -> onPath("podman"))
                .or(() -> onPath("docker"))
                .orElse("podman"));
        try {
            isPodman = Tool.run(command.get(0), "--version").contains("podman");
        } catch (IOException e) {
            throw config.allowed()
                    .invalid("%s. Install podman or docker, or set docker.binary in container-executor.cfg."
                            .formatted(e.getMessage()));
        }
        if (isPodman) {
            command.add("--cgroup-manager=cgroupfs");
        }
        if (startsFromInside()) {
            // The other runtime, crun, refuses a machine that mounts both versions, and takes no relative cgroup.
            command.add("--runtime=runc");
        } else if (cgroups.commonPath("").isEmpty()) {
            throw config.allowed()
                    .invalid("docker needs one cgroup path for all controllers. Set an absolute cgroups.hierarchy.");
        }
    }

    private static Optional<String> onPath(String name) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .map(folder -> Path.of(folder, name))
                .filter(file -> file.isAbsolute() && Files.isExecutable(file))
                .map(Path::toString)
                .findFirst();
    }

    /**
     * Whether the container's cgroup is named relative to that of whoever starts it, which works even where each hierarchy has another
     * path. Version 2 has one path, and allows no process beside a child cgroup.
     */
    public boolean startsFromInside() {
        return isPodman && !cgroups.isUnified();
    }

    /** With the options that come before any subcommand. */
    public List<String> command() {
        return List.copyOf(command);
    }

    public void fetch(String image) throws IOException {
        if (config.alwaysPulls()
                || Tool.outputOf(with("image", "inspect", "--format={{.Id}}", "--", image), Tool.USUAL_LIMIT)
                        .isBlank()) {
            try {
                Tool.run(with("pull", "--quiet", "--", image), PULL_LIMIT);
            } catch (IOException e) {
                throw new IOException(
                        "the image %s is not on this node, and cannot be pulled: %s".formatted(image, e.getMessage()),
                        e);
            }
        }
    }

    /**
     * Makes a container that is ready to start.
     *
     * @param own the folders that YARN gives every container
     * @param gpus by their UUIDs
     */
    public void create(
            String name, ImageRequest request, Identity user, List<Mount> own, List<String> gpus, Path script)
            throws IOException {
        List<String> line = with(
                "create",
                "--name=" + name,
                "--pull=never",
                "--user=" + user.uid() + ":" + user.gid(),
                "--cap-drop=ALL",
                "--security-opt=no-new-privileges",
                "--network=" + request.network(),
                "--log-driver=none",
                "--no-healthcheck",
                "--pids-limit=-1",
                "--entrypoint=/bin/bash",
                "--cgroup-parent="
                        + (startsFromInside() ? "." : cgroups.commonPath(name).orElseThrow()));
        if (isPodman) {
            line.addAll(List.of("--cgroups=no-conmon", "--http-proxy=false"));
            gpus.forEach(gpu -> line.add("--device=nvidia.com/gpu=" + gpu));
        } else if (!gpus.isEmpty()) {
            line.add("--gpus=\"device=" + String.join(",", gpus) + "\"");
        }
        line.addAll(inheritedLimits());
        if (!request.hostname().isEmpty()) {
            line.add("--hostname=" + request.hostname());
        }
        user.groups().forEach(group -> line.add("--group-add=" + group));
        config.capabilities().forEach(capability -> line.add("--cap-add=" + capability));
        Stream.concat(config.tmpfs().stream(), request.tmpfs().stream())
                .distinct()
                .forEach(path -> line.add("--tmpfs=" + path));
        for (Mount mount : Stream.of(own, config.mounts(), request.mounts())
                .flatMap(List::stream)
                .distinct()
                .toList()) {
            line.add(mount.option());
        }
        line.addAll(config.options());
        line.addAll(List.of("--", request.image(), "-c", INIT, script.toString()));
        Tool.run(line, Tool.USUAL_LIMIT);
    }

    /** The command that runs bash with these arguments in a running container, as its user and in its cgroup. */
    public List<String> entering(String name, List<String> arguments, boolean onTerminal) {
        // With no keys to detach by, Ctrl-P reaches the shell.
        List<String> line = with("exec", "--interactive", "--tty=" + onTerminal, "--detach-keys=");
        line.addAll(List.of("--", name, "/bin/bash", "-c", "umask 027; exec /bin/bash \"$@\"", "-"));
        line.addAll(arguments);
        return line;
    }

    /** As a plain process has them. Podman's defaults may be more than the machine allows, and it lowers its own processes to the last id. */
    private static List<String> inheritedLimits() {
        String limits = KernelFile.read("/proc/self/limits");
        long lastId = KernelFile.number(KernelFile.read("/proc/sys/kernel/pid_max"), "")
                .orElseThrow();
        return List.of(
                "--ulimit=nofile=" + KernelFile.number(limits, "Max open files").orElseThrow(),
                "--ulimit=nproc="
                        + Math.min(
                                lastId,
                                KernelFile.number(limits, "Max processes").orElse(lastId)));
    }

    /** Zero once it has ended. */
    public long firstProcessOf(String name) throws IOException {
        return KernelFile.number(
                        Tool.outputOf(
                                with("container", "inspect", "--format={{.State.Pid}}", "--", name), Tool.USUAL_LIMIT),
                        "")
                .orElse(0);
    }

    /** Succeeds if there is no such container. */
    public void remove(String name) throws IOException {
        Tool.outputOf(with("rm", "--force", "--volumes", "--", name), Tool.USUAL_LIMIT);
    }

    private List<String> with(String... words) {
        List<String> line = new ArrayList<>(command);
        line.addAll(List.of(words));
        return line;
    }
}
