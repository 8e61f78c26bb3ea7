package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.TextFile;
import dev.heddle.yarn.config.XmlElement;
import dev.heddle.yarn.config.XmlReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * A queue file as text, which can be stored, compared and compiled again when the file itself is gone.
 *
 * @param file its name within the configuration folder, or its path if it lies elsewhere
 * @param text empty if the site has no such file
 * @param includes the text of each file to which it refers, named in the same way
 */
public record QueueSource(Kind kind, String file, String text, Map<String, String> includes) {
    private static final String ALLOCATION_FILE = "yarn.scheduler.fair.allocation.file";
    static final String SCHEDULER_CLASS = "yarn.resourcemanager.scheduler.class";
    private static final String CAPACITY_FILE = "capacity-scheduler.xml";
    public static final String FAIR_FILE = "fair-scheduler.xml";

    /** Whose rules the text follows. */
    public enum Kind {
        /** No file and no scheduler named: one queue, {@code root.default}. */
        DEFAULT,
        CAPACITY,
        FAIR
    }

    public QueueSource {
        includes = Collections.unmodifiableMap(new TreeMap<>(includes));
    }

    /**
     * Chooses the site's queue file, and reads it as it is now.
     *
     * @throws ConfigException with every problem, if the file would not compile
     */
    public static QueueSource read(Settings settings) {
        Kind kind = kindChosenBy(settings);
        return read(settings, kind, kind == Kind.FAIR ? allocationFile(settings) : CAPACITY_FILE);
    }

    /** Reads one particular file, whatever the site chooses. */
    public static QueueSource read(Settings settings, Kind kind, String file) {
        Path path = settings.dir().resolve(file);
        Optional<String> text = TextFile.read(path);
        if (text.filter(String::isEmpty).isPresent()) {
            throw new ConfigException(Location.of(path), "the file is empty. Restore its content, or remove it.");
        }
        // Only compiling shows which other files it refers to.
        Map<String, String> includes = new HashMap<>();
        new QueueSource(kind, file, text.orElse(""), Map.of()).compile(settings, other -> {
            Optional<String> otherText = TextFile.read(other);
            otherText.ifPresent(found -> includes.put(nameOf(other, settings), found));
            return otherText;
        });
        return new QueueSource(kind, file, text.orElse(""), includes);
    }

    /**
     * Builds the plan from the text and the site's scheduler settings, and touches no file.
     *
     * @throws ConfigException with every problem, warnings included, if any is an error
     */
    public CompiledQueues compile(Settings settings) {
        return compile(settings, includedFiles(settings));
    }

    /**
     * Refuses a file that the site names and that is not there. A manager with nothing stored calls this: a mistyped
     * path must not start a cluster with no limits and no access lists.
     */
    public QueueSource requirePresent(Settings settings) {
        if (isMissing(settings)) {
            throw settings.text(ALLOCATION_FILE, FAIR_FILE).invalid("no such file. Create it, or correct the path.");
        }
        return this;
    }

    /** The same, for a manager whose configuration is in another folder. */
    public QueueSource withFullPaths(Settings settings) {
        Map<String, String> byPath = new HashMap<>();
        includes.forEach((name, content) -> byPath.put(fullPath(settings.dir().resolve(name)), content));
        return new QueueSource(kind, fullPath(settings.dir().resolve(file)), text, byPath);
    }

    /** The site's settings, under those of this Capacity file. */
    public Settings over(Settings settings) {
        return text.isEmpty()
                ? settings
                : settings.under(
                        Property.allIn(XmlReader.parse(settings.dir().resolve(file), text, includedFiles(settings))));
    }

    /** Differs whenever the content does. It is stored, so it must stay as it is. */
    public String digest() {
        return DigestUtils.sha256Hex(kind + "\0" + file + "\0" + text + "\0" + includes);
    }

    /** Stands in for the disk. */
    private Function<Path, Optional<String>> includedFiles(Settings settings) {
        Map<String, String> byPath = withFullPaths(settings).includes;
        return other -> Optional.ofNullable(byPath.get(fullPath(other)));
    }

    private static String fullPath(Path file) {
        return file.toAbsolutePath().normalize().toString();
    }

    private boolean isMissing(Settings settings) {
        return kind == Kind.FAIR && text.isEmpty() && settings.isSet(ALLOCATION_FILE);
    }

    private CompiledQueues compile(Settings settings, Function<Path, Optional<String>> files) {
        Path path = settings.dir().resolve(file);
        Problems problems = new Problems();
        Optional<XmlElement> root = text.isEmpty() ? Optional.empty() : Optional.of(XmlReader.parse(path, text, files));
        if (root.isEmpty() && kind != Kind.DEFAULT) {
            problems.warning(
                    Location.of(path),
                    isMissing(settings)
                            ? "no such file here. A manager that has stored no queues yet needs it: create it, or correct "
                                    + ALLOCATION_FILE + "."
                            : "no such file, so the scheduler's defaults apply. Create it to declare queues.");
        }
        QueuePlan plan = switch (kind) {
            case DEFAULT -> OneQueue.plan(new Keys(settings, problems));
            case CAPACITY -> CapacityFile.plan(root, settings, files, problems);
            case FAIR -> new FairFile(root, new Keys(settings, problems)).plan();
        };
        return new CompiledQueues(plan, problems.warningsOrThrow());
    }

    /** Stock's choice, if the site names a scheduler. If not, stock would fail with no Capacity file; Heddle looks further. */
    private static Kind kindChosenBy(Settings settings) {
        Setting<String> scheduler = settings.text(SCHEDULER_CLASS, "");
        if (scheduler.isSet()) {
            return switch (QueueNames.lastOf(scheduler.value())) {
                case "CapacityScheduler" -> Kind.CAPACITY;
                case "FairScheduler" -> Kind.FAIR;
                case "FifoScheduler" -> Kind.DEFAULT;
                default ->
                    throw scheduler.invalid("Heddle does not load scheduler classes. Name Hadoop's CapacityScheduler or"
                            + " FairScheduler to say which queue file to read, or remove this key.");
            };
        }
        if (Files.exists(settings.dir().resolve(CAPACITY_FILE)) || settings.isSet(CapacityFile.ROOT_QUEUES)) {
            return Kind.CAPACITY;
        }
        boolean fair =
                settings.isSet(ALLOCATION_FILE) || Files.exists(settings.dir().resolve(FAIR_FILE));
        return fair ? Kind.FAIR : Kind.DEFAULT;
    }

    private static String allocationFile(Settings settings) {
        Setting<String> setting = settings.text(ALLOCATION_FILE, FAIR_FILE);
        String name = setting.value().replaceFirst("^file:/+", "/");
        if (name.contains("://")) {
            throw setting.invalid("the queue file must be on the manager's own disk. Copy it there and give its path.");
        }
        return nameOf(settings.dir().resolve(name), settings);
    }

    /** Two managers with the same files in different folders have equal sources. */
    private static String nameOf(Path file, Settings settings) {
        Path dir = settings.dir().toAbsolutePath().normalize();
        Path absolute = file.toAbsolutePath().normalize();
        return (absolute.startsWith(dir) ? dir.relativize(absolute) : absolute).toString();
    }
}
