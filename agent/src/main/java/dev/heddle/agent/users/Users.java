package dev.heddle.agent.users;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.tools.Tool;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Login;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Says under which of the machine's accounts a user's containers run. Any thread may call it. */
public final class Users {
    private static final String EXECUTOR = "yarn.nodemanager.linux-container-executor.";
    private static final Duration REMEMBERED = Duration.ofMinutes(1);

    /**
     * Present where the site asks for stock's LinuxContainerExecutor.
     *
     * @param sharedAccount if present, everybody's containers run under it
     * @param systemUsers may be below the lowest id
     */
    public record Config(
            Setting<String> executor,
            Optional<String> sharedAccount,
            int lowestId,
            List<String> banned,
            List<String> systemUsers) {
        public static Optional<Config> read(Settings site, Supplier<Settings> file) {
            Setting<String> executor = site.text("yarn.nodemanager.container-executor.class", "");
            if (executor.value().isEmpty() || executor.value().endsWith("DefaultContainerExecutor")) {
                return Optional.empty();
            }
            if (!executor.value().endsWith("LinuxContainerExecutor")) {
                throw executor.invalid(
                        "Heddle runs no executor class. Name stock's LinuxContainerExecutor to run containers as their users, or remove the key.");
            }
            Settings executorFile = file.get();
            String local =
                    site.text(EXECUTOR + "nonsecure-mode.local-user", "nobody").value();
            List<String> banned = executorFile.list("banned.users").value();
            return Optional.of(new Config(
                    executor,
                    site.flag(EXECUTOR + "nonsecure-mode.limit-users", true).value()
                                    && !Login.Config.read(site, "yarn.nodemanager.")
                                            .isKerberos()
                            ? Optional.of(local)
                            : Optional.empty(),
                    executorFile.integer("min.user.id", 1000).atLeast(0).value(),
                    banned.isEmpty() ? List.of("yarn", "mapred", "hdfs", "bin") : banned,
                    executorFile.list("allowed.system.users").value()));
        }
    }

    private record Known(Identity identity, Instant until) {}

    private final Config config;
    private final Map<String, Known> known = new ConcurrentHashMap<>();

    /** Throws {@link ConfigException} unless this agent can become another user. */
    public Users(Config config) {
        this.config = config;
        try {
            if (Identity.ofAgent().uid() != 0) {
                throw new IOException("the agent does not run as root");
            }
            Tool.run(
                    Stream.concat(Identity.PUBLIC.becoming().stream(), Stream.of("true"))
                            .toList(),
                    Tool.USUAL_LIMIT);
            if (config.sharedAccount().isPresent()) {
                of(Account.AGENT);
            }
        } catch (IOException e) {
            throw config.executor()
                    .invalid("containers cannot run as their users: %s. That takes root and setpriv."
                            .formatted(e.getMessage()));
        }
    }

    /** Fails with the reason if the user may not run containers here. */
    public Identity of(Account user) throws IOException {
        String name = config.sharedAccount().orElse(user.name());
        Instant now = Instant.now();
        known.values().removeIf(each -> each.until().isBefore(now));
        Known remembered = known.get(name);
        if (remembered == null) {
            remembered = new Known(checked(name, lookUp(name)), now.plus(REMEMBERED));
            known.put(name, remembered);
        }
        return remembered.identity();
    }

    /** The start of a command that runs the rest as the user, whose new files others cannot read. */
    public List<String> becoming(Account user) throws IOException {
        return Stream.concat(of(user).becoming().stream(), Stream.of("/bin/bash", "-c", "umask 027; exec \"$@\"", "-"))
                .toList();
    }

    /** The name is compared, because both commands would take a number for an id. */
    private static Identity lookUp(String name) throws IOException {
        String[] entry = Tool.outputOf(List.of("getent", "passwd", "--", name), Tool.USUAL_LIMIT)
                .split(":", -1);
        if (entry.length < 4 || !entry[0].equals(name)) {
            throw new IOException("this node has no user '%s'. Create the account on every node".formatted(name));
        }
        return new Identity(
                Integer.parseUnsignedInt(entry[2]),
                Integer.parseUnsignedInt(entry[3]),
                Stream.of(Tool.run("id", "-G", "--", name).split(" ", -1))
                        .map(Integer::parseUnsignedInt)
                        .toList());
    }

    private Identity checked(String name, Identity identity) throws IOException {
        if (identity.uid() == 0 || identity.uid() == Identity.PUBLIC.uid()) {
            throw new IOException("no container may run as '%s', whose id is %d. Submit as another user"
                    .formatted(name, identity.uid()));
        }
        if (config.banned().contains(name)) {
            throw new IOException("the user '%s' is among the banned.users of container-executor.cfg".formatted(name));
        }
        if (identity.uid() < config.lowestId() && !config.systemUsers().contains(name)) {
            throw new IOException(
                    "the user '%s' has the id %d, and min.user.id is %d. Lower that in container-executor.cfg, or add the user to allowed.system.users"
                            .formatted(name, identity.uid(), config.lowestId()));
        }
        return identity;
    }
}
