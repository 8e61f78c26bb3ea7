package dev.heddle.fleet;

import dev.heddle.api.FleetView;
import dev.heddle.api.Operations;
import dev.heddle.fleet.aws.Account;
import dev.heddle.fleet.aws.AwsProvider;
import dev.heddle.fleet.aws.CodeDeploy;
import dev.heddle.fleet.aws.S3Repository;
import dev.heddle.fleet.bundle.Catalog;
import dev.heddle.fleet.config.FleetKeys;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.group.Status;
import dev.heddle.fleet.provider.CommandProvider;
import dev.heddle.fleet.provider.LocalProvider;
import dev.heddle.fleet.provider.Provider;
import dev.heddle.fleet.repository.Document;
import dev.heddle.fleet.repository.FolderRepository;
import dev.heddle.fleet.repository.Repository;
import dev.heddle.fleet.repository.WholeFile;
import dev.heddle.fleet.trust.FleetKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A fleet as its folder of values describes it: its repository, its key, and each target's provider. */
public final class Fleet {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    private static final String REPOSITORY = "fleet.repository";
    private static final String KEY = "fleet.key";
    private static final String POLL = "fleet.poll";
    private static final String PROVIDER = "fleet.provider";

    /** Tells a fleet that has lost its key from a new one. */
    private static final String PUBLIC_KEY = "public-key";

    private final Layers layers;
    private final Path heddle;
    private final Values top;

    /** What a host needs to know, with the repository's path made absolute. */
    private final Map<String, String> shared = new TreeMap<>();

    private final Repository repository;
    private @Nullable FleetKey key;

    /** Local machines run the given installation of Heddle. */
    public Fleet(Layers layers, Path heddle) {
        this.layers = layers;
        this.heddle = heddle;
        top = FleetKeys.checkLayers(layers.top());
        top.all().forEach((name, value) -> {
            if (name.equals(POLL) || name.startsWith("fleet.aws.")) {
                shared.put(name, value.value());
            }
        });
        String place = top.text(REPOSITORY, ".fleet/repository");
        String absolute = place.contains("://") ? place : path(place).toString();
        shared.put(REPOSITORY, absolute);
        Value origin = top.all().getOrDefault(REPOSITORY, new Value("", "the default", 0));
        Value resolved = new Value(absolute, origin.from(), origin.line());
        repository = repository(top.under(new Values(new TreeMap<>(Map.of(REPOSITORY, resolved)))));
    }

    /** Opens the repository that these values name: the top layer's, or a ticket's. */
    public static Repository repository(Values values) {
        String place = values.required(REPOSITORY, "a folder");
        if (place.startsWith("s3://")) {
            return new S3Repository(Account.read(values), values, REPOSITORY);
        }
        if (place.contains("://")) {
            throw values.invalid(REPOSITORY, "name a folder, or s3://BUCKET/PREFIX.");
        }
        return new FolderRepository(Path.of(place));
    }

    /** How often hosts read their orders, and commands the hosts' reports. */
    public static Duration poll(Values values) {
        Duration poll = values.time(POLL, Duration.ofSeconds(1));
        if (poll.toMillis() < 50 || poll.toSeconds() > 10) {
            throw values.invalid(POLL, "write a time from 50ms to 10s.");
        }
        return poll;
    }

    public Duration poll() {
        return poll(top);
    }

    public Layers layers() {
        return layers;
    }

    public Repository repository() {
        return repository;
    }

    public Catalog catalog() {
        return new Catalog(repository, key());
    }

    /** The text of the file that a target's machines are given. */
    public String ticket(Target target) {
        return Document.write(key().ticket(target, shared));
    }

    /** The manager is asked for only when one of its agents leaves. */
    public Group group(Target target, Supplier<Operations> manager) {
        Values values = FleetKeys.checkLayers(layers.values(target));
        for (String name : List.of(REPOSITORY, KEY, POLL)) {
            if (!values.text(name).equals(top.text(name))) {
                throw values.invalid(
                        name, "this is one for the whole fleet. Set it in the top %s.".formatted(Layers.FILE));
            }
        }
        return new Group(target, values, repository, key(), provider(target, values), manager, InstantSource.system());
    }

    /** A target that cannot be read says why, and hides no other. */
    public FleetView status(List<Target> targets) {
        Supplier<Operations> unused = () -> {
            throw new IllegalStateException("Looking drains nothing");
        };
        return new FleetView(targets.stream()
                .map(target -> {
                    try {
                        return Status.of(group(target, unused));
                    } catch (FleetException | UncheckedIOException e) {
                        return Status.unknown(target, FleetException.describe(e));
                    }
                })
                .toList());
    }

    private Provider provider(Target target, Values values) {
        return switch (values.text(PROVIDER, "local")) {
            case "local" ->
                new LocalProvider(
                        path(".fleet/machines/" + target),
                        ticket(target),
                        List.of(heddle.resolve("bin/heddle").toString(), "fleet", "host"));
            case "command" -> new CommandProvider(target, values, layers.folder(), ticket(target));
            case "aws" -> {
                Account account = Account.read(values);
                yield new AwsProvider(
                        account,
                        target,
                        values,
                        CodeDeploy.isChosen(values)
                                ? new CodeDeploy(account, target, values, repository, key())
                                : null);
            }
            default -> throw values.invalid(PROVIDER, "write local, aws or command.");
        };
    }

    private synchronized FleetKey key() {
        if (key == null) {
            Path file = path(top.text(KEY, ".fleet/key"));
            try {
                if (Files.notExists(file)) {
                    makeKey(file);
                }
                key = Document.read(Files.readString(file), FleetKey.class, file.toString());
            } catch (IOException e) {
                throw new FleetException("The fleet's key cannot be used: " + FleetException.describe(e), e);
            }
            if (repository.read(PUBLIC_KEY).isEmpty()) {
                repository.replace(PUBLIC_KEY, null, key.publicKey());
            }
        }
        return key;
    }

    private void makeKey(Path file) throws IOException {
        if (repository.read(PUBLIC_KEY).isPresent()) {
            throw new FleetException(
                    "The repository has a key, but %s does not exist. Copy the key there, or name it in %s."
                            .formatted(file, KEY));
        }
        // The folder of values is usually in git, where no key belongs.
        WholeFile.write(path(".fleet/.gitignore"), "*\n");
        Path draft = file.resolveSibling("key-" + UUID.randomUUID());
        WholeFile.writePrivate(draft, Document.write(FleetKey.generate()));
        try {
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException e) {
            LOG.debug("Another first use was quicker", e);
        } finally {
            Files.delete(draft);
        }
    }

    private Path path(String text) {
        return layers.folder().resolve(text).toAbsolutePath().normalize();
    }
}
