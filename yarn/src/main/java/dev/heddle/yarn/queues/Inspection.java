package dev.heddle.yarn.queues;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Rehearsal;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.TextFile;
import dev.heddle.yarn.config.XmlElement;
import dev.heddle.yarn.config.XmlReader;
import dev.heddle.yarn.queues.QueueSource.Kind;
import dev.heddle.yarn.security.Exposures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the daemons would make of a configuration folder, or of one file in it. It opens no socket and writes nothing.
 *
 * @param queues the path of each declared queue; none if the queue file is refused
 */
public record Inspection(List<String> queues, List<Problem> problems) {
    /** The one file of settings that is not XML. */
    public static final String EXECUTOR_FILE = "container-executor.cfg";

    public Inspection {
        queues = List.copyOf(queues);
        problems = problems.stream().sorted(Problems.REPORT_ORDER).toList();
    }

    /**
     * A file may have any name: its content says which kind it is. The site's files beside it are read too, since they
     * declare the resource types and container sizes.
     *
     * @param daemons the function by which each daemon reads its settings
     */
    public static Inspection of(Path target, List<Consumer<Settings>> daemons) {
        try {
            if (Files.isDirectory(target)) {
                return ofSite(Settings.load(target), daemons);
            }
            if (target.endsWith(EXECUTOR_FILE) && Files.exists(target)) {
                return ofSite(Settings.load(target.resolveSibling("")), daemons);
            }
            Optional<Kind> kind = queueKindOf(target);
            if (kind.isEmpty()) {
                return ofSite(Settings.loadAround(target), daemons);
            }
            Settings settings = Settings.load(target.resolveSibling(""));
            CompiledQueues compiled = QueueSource.read(
                            settings, kind.get(), target.getFileName().toString())
                    .compile(settings);
            return new Inspection(compiled.paths(), compiled.warnings());
        } catch (ConfigException refusal) {
            return new Inspection(List.of(), refusal.problems());
        }
    }

    /** Reads a queue file of any name and either kind. */
    public static QueueSource queueFile(Path file, Settings site) {
        Kind kind = queueKindOf(file)
                .orElseThrow(() -> new ConfigException(
                        Location.of(file), "this is not a queue file. Name a Fair or a Capacity file."));
        return QueueSource.read(site, kind, file.toAbsolutePath().toString());
    }

    public boolean ok() {
        return problems.stream().noneMatch(Problem::isError);
    }

    private static Inspection ofSite(Settings site, List<Consumer<Settings>> daemons) {
        List<String> queues = new ArrayList<>();
        Set<Problem> problems = new LinkedHashSet<>();
        List<Consumer<Settings>> readers = new ArrayList<>();
        readers.add(settings -> {
            QueueSource source = QueueSource.read(settings);
            CompiledQueues compiled = source.compile(settings);
            queues.addAll(compiled.paths());
            problems.addAll(compiled.warnings());
            surprise(source, settings).ifPresent(problems::add);
            compiled.exposure(source, settings).ifPresent(problems::add);
        });
        readers.addAll(daemons);
        problems.addAll(Rehearsal.problems(site, readers));
        problems.addAll(Exposures.in(site));
        return new Inspection(queues, List.copyOf(problems));
    }

    /** A folder that passes, but probably not for the reason that its owner thinks. */
    private static Optional<Problem> surprise(QueueSource source, Settings settings) {
        Path fair = settings.dir().resolve(QueueSource.FAIR_FILE);
        if (source.kind() != Kind.FAIR && Files.exists(fair)) {
            return Optional.of(Problem.warning(
                    Location.of(fair),
                    "this file is not used. To use it, set %s to Hadoop's FairScheduler."
                            .formatted(QueueSource.SCHEDULER_CLASS)));
        }
        if (source.kind() == Kind.DEFAULT && settings.keysUnder("").isEmpty()) {
            return Optional.of(
                    Problem.warning(
                            Location.of(settings.dir()),
                            "nothing is set here, so every default applies. Check that this is the folder with yarn-site.xml."));
        }
        return Optional.empty();
    }

    /** Nothing for a file of site settings. */
    private static Optional<Kind> queueKindOf(Path file) {
        String text = TextFile.read(file)
                .orElseThrow(() -> new ConfigException(Location.of(file), "no such file or folder. Check the path."));
        XmlElement root = XmlReader.parse(file, text, TextFile::read);
        String name = file.getFileName().toString();
        if (root.name().equals("allocations") || name.equals(QueueSource.FAIR_FILE)) {
            return Optional.of(Kind.FAIR);
        }
        List<Property> properties = Property.allIn(root);
        if (properties.isEmpty() && !root.name().equals("configuration")) {
            throw new ConfigException(
                    root.location(),
                    "the root element is <%s>. YARN's files have <configuration> or <allocations>."
                            .formatted(root.name()));
        }
        long capacityKeys = properties.stream()
                .filter(property -> property.key().startsWith(CapacityFile.PREFIX))
                .count();
        boolean capacity = name.startsWith("capacity-scheduler")
                || (!name.endsWith("-site.xml") && 2 * capacityKeys > properties.size());
        return capacity ? Optional.of(Kind.CAPACITY) : Optional.empty();
    }
}
