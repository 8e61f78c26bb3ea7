package dev.heddle.router.members;

import static java.util.stream.Collectors.joining;

import dev.heddle.cluster.routing.Chooser;
import dev.heddle.router.config.RouterConfig;
import dev.heddle.router.config.Rules;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.NamedClusters;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.Stamps;
import dev.heddle.yarn.rpc.Refusals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The members and the rules, as the router's files have them now. One thread of its own reads the files again when they change, all or
 * nothing, and has each member surveyed. Any thread may call it.
 */
public final class Members implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Members.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** With the state of each member's files when it was made. */
    private record Roster(NamedClusters named, List<Member> members, Map<Path, List<String>> files, Chooser chooser) {}

    private final Path folder;
    private final RouterConfig config;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(BasicThreadFactory.builder()
                    .namingPattern("router-members")
                    .daemon(true)
                    .build());
    private volatile Roster roster;
    private List<List<String>> filesSeen;

    /**
     * Returns once each member has been surveyed, or the deadline has passed.
     *
     * @throws ConfigException if the router names no member, or names itself
     */
    public Members(Settings site, RouterConfig config) {
        this.folder = site.dir();
        this.config = config;
        this.roster = new Roster(new NamedClusters(List.of()), List.of(), Map.of(), new Chooser(List.of()));
        this.roster = read(site);
        // The files may have changed since the settings were read.
        this.filesSeen = List.of();
        surveyAll()
                .completeOnTimeout(null, config.deadline().toMillis(), TimeUnit.MILLISECONDS)
                .join();
        var unused = thread.scheduleWithFixedDelay(
                this::review, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The router's own login. */
    public static UserGroupInformation self() {
        try {
            return UserGroupInformation.getLoginUser();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Member> all() {
        return roster.members();
    }

    public Stamps stamps() {
        return roster.named().stampsOfRouters();
    }

    public Chooser chooser() {
        return roster.chooser();
    }

    public Optional<Member> named(String name) {
        return all().stream().filter(member -> member.name().equals(name)).findAny();
    }

    /** What to tell somebody who has asked for a member that is not here. */
    public String unknown(String name) {
        return roster.named().unknown(name);
    }

    /** Asks all at once, and is complete by the router's deadline. It never fails. */
    public <R> CompletableFuture<Answers<R>> askAll(Function<Member, CompletableFuture<R>> question) {
        Map<Member, CompletableFuture<R>> asked = new LinkedHashMap<>();
        all().forEach(member -> asked.put(member, member.promptly(question.apply(member))));
        return CompletableFuture.allOf(asked.values().toArray(CompletableFuture<?>[]::new))
                .handle((none, anyFailure) -> {
                    Answers<R> answers =
                            new Answers<>(new LinkedHashMap<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
                    asked.forEach((member, answer) -> {
                        try {
                            answers.given().put(member, answer.join());
                        } catch (CompletionException e) {
                            if (Refusals.unwrap(e) instanceof Absent absent) {
                                answers.silent().put(member, absent);
                            } else {
                                answers.refused().put(member, Refusals.unwrap(e));
                            }
                        }
                    });
                    return answers;
                });
    }

    private CompletableFuture<Void> surveyAll() {
        return CompletableFuture.allOf(all().stream().map(Member::resurvey).toArray(CompletableFuture<?>[]::new));
    }

    private void review() {
        try {
            List<List<String>> files = Stream.concat(
                            Stream.of(folder), roster.files().keySet().stream().sorted())
                    .map(Members::stateOf)
                    .toList();
            if (!files.equals(filesSeen)) {
                filesSeen = files;
                List<NamedCluster> before = roster.named().all();
                roster = read(Settings.load(folder));
                if (!before.equals(roster.named().all())) {
                    LOG.info("The members are now {}", this);
                }
            }
        } catch (ConfigException e) {
            LOG.warn("The changed files are refused, so the members and rules stay as they were. {}", e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("The router's files cannot be read again", e);
        }
        var unused = surveyAll();
    }

    private Roster read(Settings site) {
        NamedClusters named = NamedClusters.read(site);
        if (named.all().isEmpty()) {
            throw site.list(NamedClusters.NAMES)
                    .invalid("a router needs members. List their names, and give each a %s."
                            .formatted(NamedClusters.key("NAME", "conf")));
        }
        Chooser chooser = new Chooser(Rules.read(site, named));
        Map<Path, List<String>> files = new HashMap<>();
        Map<Member, NamedCluster> members = new LinkedHashMap<>();
        for (NamedCluster cluster : named.all()) {
            files.put(cluster.conf(), stateOf(cluster.conf()));
            Member member = named(cluster.name())
                    .filter(known -> known.cluster().conf().equals(cluster.conf()))
                    .filter(known -> Objects.equals(roster.files().get(cluster.conf()), files.get(cluster.conf())))
                    .orElseGet(() -> new Member(cluster, config.deadline()));
            Distinct.require(site, config, member, members.keySet());
            members.put(member, cluster);
        }
        members.forEach(Member::describe);
        return new Roster(named, List.copyOf(members.keySet()), files, chooser);
    }

    private static List<String> stateOf(Path folder) {
        return Stream.ofNullable(folder.toFile().listFiles((parent, name) -> name.endsWith(".xml")))
                .flatMap(Stream::of)
                .map(file -> file.getName() + " " + file.lastModified() + " " + file.length())
                .sorted()
                .toList();
    }

    @Override
    public String toString() {
        return all().stream()
                .map(member -> member.name() + (member.cluster().draining() ? " (draining)" : ""))
                .collect(joining(", "));
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
