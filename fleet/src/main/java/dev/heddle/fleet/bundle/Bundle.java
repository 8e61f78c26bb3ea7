package dev.heddle.fleet.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.FleetKeys;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.config.ValuesFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The files of a package in a folder: its source, or what a host has unpacked.
 *
 * @param name what to call the folder in messages
 */
public record Bundle(Path folder, String name) {
    /** What packing adds. It is never installed. */
    static final String OWN = ".heddle";

    static final String LAYERS = OWN + "/config";
    static final String HOME = OWN + "/home";

    private static final Set<String> LEFT_OUT = Set.of(".git", ".fleet", OWN);

    public static Bundle in(Path folder) {
        if (!Files.isRegularFile(folder.resolve(AppSpec.FILE))) {
            throw new FleetException(
                    "%s has no %s. Name the folder that holds a package's files.".formatted(folder, AppSpec.FILE));
        }
        return new Bundle(folder, folder.toString());
    }

    public AppSpec appSpec() {
        return AppSpec.read(folder.resolve(AppSpec.FILE), shown(AppSpec.FILE));
    }

    /** The layers that were packed with it. */
    public Layers packedLayers() {
        return new Layers(folder.resolve(LAYERS), shown(LAYERS));
    }

    /** The installation of Heddle that was packed with it. */
    public Optional<Path> packedHeddle() {
        return Optional.of(folder.resolve(HOME)).filter(Files::isDirectory);
    }

    /** A target's values, over the package's own {@code values.yaml}. */
    public Values values(Layers layers, Target target) {
        return ownValues().under(layers.values(target));
    }

    /** The same for a source, refusing the settings that would not do what they say. */
    public Values checkedValues(Layers layers, Target target) {
        Values layered = FleetKeys.checkLayers(layers.values(target));
        Values values = FleetKeys.checkPackage(ownValues()).under(layered);
        if (ServiceProbes.timeout(values).compareTo(ServiceProbes.timeout(layered)) > 0) {
            throw values.invalid(
                    ServiceProbes.TIMEOUT,
                    "commands read this from the fleet's folder, and would remove a busy host after %d s. Move it to a layer there."
                            .formatted(ServiceProbes.timeout(layered).toSeconds()));
        }
        return values;
    }

    /** Its files and folders, by their relative paths. */
    public SortedMap<String, Path> entries() throws IOException {
        SortedMap<String, Path> entries = new TreeMap<>();
        addChildren(folder, entries);
        return entries;
    }

    /** The text of each template for a target, by the relative path of the file that it becomes. */
    public SortedMap<String, String> fillTemplates(Values values, Target target) throws IOException {
        SortedMap<String, Value> names = new TreeMap<>();
        Map.of(
                        "site",
                        target.site(),
                        "stage",
                        target.stage(),
                        "service",
                        target.service(),
                        "cluster",
                        target.cluster(),
                        "group",
                        target.groupName())
                .forEach((part, text) -> names.put("target." + part, new Value(text, "the target", 0)));
        Values all = new Values(names).under(values);
        SortedMap<String, Path> entries = entries();
        SortedMap<String, String> filled = new TreeMap<>();
        for (Map.Entry<String, Path> entry : entries.entrySet()) {
            String path = entry.getKey();
            if (path.endsWith(Template.SUFFIX) && Files.isRegularFile(entry.getValue())) {
                String result = path.substring(0, path.length() - Template.SUFFIX.length());
                if (entries.containsKey(result) || result.isEmpty() || result.endsWith("/")) {
                    throw new FleetException("%s: would replace %s. Rename or remove one of them."
                            .formatted(shown(path), shown(result)));
                }
                filled.put(result, Template.read(entry.getValue(), shown(path)).fill(all));
            }
        }
        return filled;
    }

    /** Replaces each template of an unpacked package with the file that it stands for. */
    public void configure(Target target) throws IOException {
        for (Map.Entry<String, String> file :
                fillTemplates(values(packedLayers(), target), target).entrySet()) {
            Files.writeString(
                    Files.move(folder.resolve(file.getKey() + Template.SUFFIX), folder.resolve(file.getKey())),
                    file.getValue());
        }
    }

    /** Refuses an {@code appspec.yml} that names what is not here, or a script that cannot run. */
    public void checkAppSpec() throws IOException {
        AppSpec spec = appSpec();
        SortedMap<String, Path> entries = entries();
        for (AppSpec.Mapping mapping : spec.files()) {
            String source = mapping.source().toString();
            if (source.endsWith(Template.SUFFIX)) {
                throw new FleetException("%s: name the source without %s, as it is once it is filled in."
                        .formatted(mapping.place(), Template.SUFFIX));
            }
            if (!source.isEmpty() && !entries.containsKey(source) && !entries.containsKey(source + Template.SUFFIX)) {
                throw new FleetException("%s: the source %s is not in the package.".formatted(mapping.place(), source));
            }
        }
        for (AppSpec.Hook hook : spec.allHooks()) {
            Path script = entries.get(hook.location().toString());
            if (script == null
                    || !Files.isRegularFile(script)
                    || script.toString().endsWith(Template.SUFFIX)) {
                throw new FleetException("%s: the script %s is not in the package, or is a template."
                        .formatted(hook.place(), hook.location()));
            }
            try (InputStream in = Files.newInputStream(script)) {
                if (new String(in.readNBytes(200), UTF_8).matches("(?s)\uFEFF.*|[^\n\0]*\r\n.*")) {
                    throw new FleetException(
                            shown(hook.location().toString())
                                    + ":1: has Windows line ends or a byte order mark, so Linux cannot run it. Save it with LF, as plain UTF-8.");
                }
            }
        }
    }

    /** The values as hooks and probes get them: {@code jvm.heap} is {@code HEDDLE_VALUE_JVM_HEAP}. */
    public static SortedMap<String, String> variables(Values values) {
        SortedMap<String, String> variables = new TreeMap<>();
        values.all().forEach((key, value) -> {
            String variable = "HEDDLE_VALUE_" + key.replaceAll("\\W", "_").toUpperCase(Locale.ROOT);
            if (!key.startsWith("fleet.") && variables.put(variable, value.value()) != null) {
                throw values.invalid(
                        key,
                        "another key also becomes the variable %s. Spell them alike, or rename one."
                                .formatted(variable));
            }
        });
        return variables;
    }

    private Values ownValues() {
        return ValuesFile.read(folder.resolve(Layers.FILE), shown(Layers.FILE));
    }

    private void addChildren(Path parent, SortedMap<String, Path> entries) throws IOException {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(
                parent, child -> !LEFT_OUT.contains(child.getFileName().toString()))) {
            for (Path child : children) {
                String path = folder.relativize(child).toString();
                if (entries.size() >= Archive.MAX_ENTRIES) {
                    throw new FleetException("%s has more than the %d entries that a package may have."
                            .formatted(name, Archive.MAX_ENTRIES));
                }
                entries.put(path, child);
                if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
                    addChildren(child, entries);
                } else if (!Files.isRegularFile(child, LinkOption.NOFOLLOW_LINKS)) {
                    throw new FleetException(shown(path)
                            + ": is a link or a special file, which a package cannot hold. Copy the file itself.");
                }
            }
        }
    }

    private String shown(String path) {
        return Path.of(name).resolve(path).toString();
    }
}
