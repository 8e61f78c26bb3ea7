package dev.heddle.yarn.config;

import dev.heddle.scheduler.resource.ResourceTypes;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A site's configuration folder, read once. Any thread may ask it for a key, which marks that key as honoured.
 *
 * <p>A value comes from the site's files, else from Hadoop's {@code core-default.xml} and {@code yarn-default.xml}, else
 * from the caller's default: the order of stock YARN. Hadoop's {@link Configuration} expands variables and maps deprecated
 * keys.
 */
public final class Settings {
    private static final String YARN_SITE = "yarn-site.xml";

    /** In rising order of precedence. */
    private static final List<String> FILES = List.of(
            "core-site.xml", "hdfs-site.xml", "mapred-site.xml", YARN_SITE, "resource-types.xml", "node-resources.xml");

    private static final String DATA_DIR = "heddle.data.dir";
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}$\\s]+)}");

    private final Path dir;
    private final Configuration values;
    private final @Nullable Settings beneath;
    private final Witness witness;
    private final Map<String, Property> site = new LinkedHashMap<>();
    private final Map<String, String> overridden = new HashMap<>();
    private final Set<String> honoured = ConcurrentHashMap.newKeySet();

    private Settings(Path dir, Configuration values, @Nullable Settings beneath, Witness witness) {
        this.dir = dir;
        this.values = values;
        this.beneath = beneath;
        this.witness = witness;
    }

    /**
     * Reads whichever of the site's files are in {@code dir}.
     *
     * @throws ConfigException if the folder is missing or a file is malformed
     */
    public static Settings load(Path dir) {
        return load(dir, Witness.NONE);
    }

    public static Settings load(Path dir, Witness witness) {
        return load(dir, FILES, witness);
    }

    /** Reads the folder that {@code file} is in. A file with a name of its own stands in for {@code yarn-site.xml}. */
    public static Settings loadAround(Path file) {
        String name = file.getFileName().toString();
        UnaryOperator<String> standIn = each -> each.equals(YARN_SITE) && !FILES.contains(name) ? name : each;
        return load(file.resolveSibling(""), FILES.stream().map(standIn).toList(), Witness.NONE);
    }

    private static Settings load(Path dir, List<String> files, Witness witness) {
        if (!Files.isDirectory(dir)) {
            throw new ConfigException(Location.of(dir), "no such folder. Name the folder that holds yarn-site.xml.");
        }
        Settings settings = new Settings(dir, defaults(), null, witness);
        List<Problem> problems = new ArrayList<>();
        for (String name : files) {
            try {
                propertiesOf(dir.resolve(name)).forEach(settings::add);
            } catch (ConfigException e) {
                problems.addAll(e.problems());
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
        return settings;
    }

    private static Configuration defaults() {
        Configuration defaults = new Configuration(false);
        // Loading this class registers YARN's deprecated keys. Naming the defaults here, and not as Hadoop's default
        // resources, keeps them from being parsed again each time that some library registers its own.
        YarnConfiguration.isAclEnabled(defaults);
        defaults.addResource("core-default.xml");
        defaults.addResource("yarn-default.xml");
        return defaults;
    }

    /** These settings under another file's, as the Capacity scheduler sees them. A key read there is honoured here too. */
    public Settings under(List<Property> properties) {
        Settings layered = new Settings(dir, hadoop(), this, witness);
        layered.site.putAll(site);
        properties.forEach(layered::add);
        return layered;
    }

    /** These settings under those of another file of the folder, if there is such a file. */
    public Settings under(String name) {
        return under(propertiesOf(dir.resolve(name)));
    }

    /** These settings as if the properties at {@code locations} had not been written, or nothing if there are none there. */
    Optional<Settings> without(Set<Location> locations) {
        List<Property> kept = site.values().stream()
                .filter(property -> !locations.contains(property.location()))
                .toList();
        if (kept.size() == site.size()) {
            return Optional.empty();
        }
        Settings rest = new Settings(dir, defaults(), null, witness);
        kept.forEach(rest::add);
        rest.honoured.addAll(honoured);
        return Optional.of(rest);
    }

    /** None if there is no such file. */
    private static List<Property> propertiesOf(Path file) {
        return TextFile.read(file)
                .map(text -> Property.allIn(XmlReader.parse(file, text, TextFile::read)))
                .orElse(List.of());
    }

    private void add(Property property) {
        List<String> keys = currentNames(property.key());
        if (keys.stream().map(site::get).noneMatch(earlier -> earlier != null && earlier.isFinal())) {
            keys.forEach(key -> overridden.computeIfAbsent(key, values::getRaw));
            values.set(property.key(), property.value(), property.location().file());
            keys.forEach(key -> site.put(key, property));
        }
    }

    private static List<String> currentNames(String key) {
        if (!Configuration.isDeprecated(key)) {
            return List.of(key);
        }
        // Hadoop keeps its table of renamed keys private, but setting an old key shows the new ones.
        Configuration probe = new Configuration(false);
        probe.set(key, "");
        return probe.getPropsWithPrefix("").keySet().stream()
                .filter(name -> !name.equals(key))
                .sorted()
                .toList();
    }

    public Path dir() {
        return dir;
    }

    /** A copy for Hadoop's libraries, which the caller may change. */
    public Configuration hadoop() {
        return new Configuration(values);
    }

    /** The keys with this prefix that the site sets, in file order. Listing them does not mark them as honoured. */
    public List<String> keysUnder(String prefix) {
        return site.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
    }

    /** Whether the site's files set the key. Asking does not mark it as honoured. */
    public boolean isSet(String key) {
        return site.containsKey(key);
    }

    public boolean isHonoured(String key) {
        return honoured.contains(key);
    }

    /** Marks keys as honoured that a Hadoop library reads from {@link #hadoop()} on the caller's behalf. */
    public void honour(String... keys) {
        for (String key : keys) {
            currentNames(key).forEach(this::markHonoured);
        }
    }

    /** Marks a key as honoured that the caller parses by itself, and for which it takes {@code usual} unless the site sets it. */
    public void honourAs(String key, Form form, Object usual) {
        honour(key);
        witness.note(key, Witness.Fact.FORM, form);
        witness.note(key, Witness.Fact.OWN_DEFAULT, usual);
    }

    /** Text without the white space around it. */
    public Setting<String> text(String key, String fallback) {
        return read(key, fallback, Form.TEXT, Spelling::trim);
    }

    /** Text with its white space, for an access list: there a leading space means that no users are named. */
    public Setting<String> verbatim(String key, String fallback) {
        return read(key, fallback, Form.TEXT, text -> text);
    }

    /** Text, or nothing if the key is unset or blank. */
    public Setting<Optional<String>> optionalText(String key) {
        return text(key, "").map(text -> text.isEmpty() ? Optional.empty() : Optional.of(text));
    }

    /** The trimmed, non-empty items of a comma-separated list. */
    public Setting<List<String>> list(String key, String... fallback) {
        return read(key, String.join(",", fallback), Form.LIST, Spelling::items);
    }

    public Setting<Boolean> flag(String key, boolean fallback) {
        return read(key, String.valueOf(fallback), Form.FLAG, text -> switch (Spelling.trim(text)
                .toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            case "" -> fallback;
            default -> throw new IllegalArgumentException(text);
        });
    }

    public Setting<Integer> integer(String key, int fallback) {
        return read(key, String.valueOf(fallback), Form.INTEGER, text -> Math.toIntExact(wholeNumber(text)));
    }

    public Setting<Long> longInteger(String key, long fallback) {
        return read(key, String.valueOf(fallback), Form.LONG, Settings::wholeNumber);
    }

    public Setting<Double> decimal(String key, double fallback) {
        return read(key, String.valueOf(fallback), Form.DECIMAL, text -> {
            double number = Double.parseDouble(Spelling.trim(text));
            if (!Double.isFinite(number)) {
                throw new IllegalArgumentException(text);
            }
            return number;
        });
    }

    public Setting<Duration> millis(String key, long fallback) {
        return read(key, String.valueOf(fallback), Form.MILLIS, text -> Duration.ofMillis(wholeNumber(text)));
    }

    public Setting<Duration> seconds(String key, long fallback) {
        return read(
                key,
                String.valueOf(fallback),
                Form.SECONDS,
                text -> Duration.ofMillis(Math.multiplyExact(wholeNumber(text), 1000)));
    }

    /** {@code host:port}, or a host alone. The address is unresolved, so that reading it never waits for DNS. */
    public Setting<InetSocketAddress> address(String key, String fallbackHost, int fallbackPort) {
        return read(key, fallbackHost + ":" + fallbackPort, Form.ADDRESS, text -> {
            return NetUtils.createSocketAddr(Spelling.trim(text), fallbackPort, key, false, false);
        });
    }

    /** Where a daemon of this kind keeps its state. The folder is not created. */
    public Path dataDir(String kind) {
        Setting<Optional<String>> chosen = optionalText(DATA_DIR);
        if (chosen.value().isPresent()) {
            return Path.of(chosen.value().get(), kind).toAbsolutePath();
        }
        Path fallback =
                Path.of(text("hadoop.tmp.dir", "/tmp").value(), "heddle", kind).toAbsolutePath();
        LoggerFactory.getLogger(Settings.class)
                .warn("State is kept in {}, under hadoop.tmp.dir. Set {} to a folder that lasts.", fallback, DATA_DIR);
        return fallback;
    }

    /** Memory, cores and the types that {@code yarn.resource-types} adds. */
    public ResourceTypes resourceTypes() {
        return DeclaredTypes.read(this);
    }

    Map<String, Property> site() {
        return Collections.unmodifiableMap(site);
    }

    Set<String> honoured() {
        return Collections.unmodifiableSet(honoured);
    }

    static long wholeNumber(String text) {
        String digits = Spelling.trim(text);
        // Long.decode would take a leading zero for octal, which Hadoop does not.
        return digits.matches("-?0[xX].*") ? Long.decode(digits) : Long.parseLong(digits);
    }

    private <T> Setting<T> read(String key, String fallback, Form form, Function<String, T> parse) {
        honour(key);
        witness.note(key, Witness.Fact.FORM, form);
        witness.note(key, Witness.Fact.FALLBACK, fallback);
        Property property = site.get(currentNames(key).get(0));
        Location location = property == null ? Location.of(dir.resolve(YARN_SITE)) : property.location();
        String written = expand(key, fallback, location);
        Setting<String> text = new Setting<>(key, written, location, property != null, written, witness);
        try {
            return text.map(parse);
        } catch (IllegalArgumentException | ArithmeticException e) {
            Matcher variable = VARIABLE.matcher(written);
            throw text.invalid(
                    variable.find()
                            ? "nothing defines %s. Define it, or write the value in full.".formatted(variable.group())
                            : "this value is not understood. Write " + form.advice + ".");
        }
    }

    private String expand(String key, String fallback, Location location) {
        try {
            String value = values.get(key);
            return value == null ? fallback : value;
        } catch (IllegalStateException e) {
            throw new ConfigException(
                    location, key + ": its ${variables} refer to one another without end. Write one of them in full.");
        }
    }

    /** A key that an honoured value names as a variable is honoured too, even where the site overrides that value. */
    private void markHonoured(String first) {
        Deque<String> keys = new ArrayDeque<>(List.of(first));
        while (!keys.isEmpty()) {
            String key = keys.pop();
            if (honoured.add(key)) {
                witness.note(key, Witness.Fact.HONOURED, true);
                if (beneath != null) {
                    beneath.markHonoured(key);
                }
                String written = Objects.toString(values.getRaw(key), "") + overridden.getOrDefault(key, "");
                VARIABLE.matcher(written).results().forEach(variable -> keys.push(variable.group(1)));
            }
        }
    }
}
