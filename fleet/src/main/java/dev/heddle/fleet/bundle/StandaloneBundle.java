package dev.heddle.fleet.bundle;

import dev.heddle.fleet.config.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * A package for one target, as CodeDeploy's own agent can install it. That agent knows nothing of values, so the templates are
 * filled in here, and each hook is run by a script that first sets its variables.
 */
public final class StandaloneBundle {
    private static final String FILES = "files";
    private static final String HEDDLE = "heddle";
    private static final String ENVIRONMENT = "environment";

    private final Path scratch;
    private final SortedMap<String, Path> entries = new TreeMap<>();

    private StandaloneBundle(Path scratch) {
        this.scratch = scratch;
    }

    /** Returns the ZIP file, which it writes in the empty scratch folder. The bundle must be configured for the target. */
    public static Path write(Bundle bundle, Target target, String version, Path scratch) throws IOException {
        StandaloneBundle made = new StandaloneBundle(scratch);
        made.addFolder(FILES, bundle);
        Optional<Path> heddle = bundle.packedHeddle();
        if (heddle.isPresent()) {
            made.addFolder(HEDDLE, new Bundle(heddle.get(), bundle.name()));
        }
        made.addText(ENVIRONMENT, environment(bundle, target, version));
        made.addText(AppSpec.FILE, made.appSpec(bundle));
        Path zip = scratch.resolve("bundle.zip");
        Archive.write(made.entries, zip);
        return zip;
    }

    private static String environment(Bundle bundle, Target target, String version) {
        SortedMap<String, String> variables = Bundle.variables(bundle.values(bundle.packedLayers(), target));
        variables.putAll(Map.of("HEDDLE_TARGET", target.toString(), "HEDDLE_VERSION", version, "HEDDLE_HOST_ROOT", ""));
        return variables.entrySet().stream()
                        .map(each -> "export %s=%s\n".formatted(each.getKey(), quoted(each.getValue())))
                        .collect(Collectors.joining())
                + (bundle.packedHeddle().isPresent() ? "export HEDDLE_HOME=\"$PWD/%s\"\n".formatted(HEDDLE) : "")
                + """
                export HEDDLE_HOST_ID="$(uname -n)"
                export HEDDLE_HOST_ADDRESS="${HEDDLE_HOST_ADDRESS:-$(hostname -I | cut -d ' ' -f 1)}"
                export HEDDLE_HOST_DATA="${HEDDLE_HOST_DATA:-/var/lib/heddle-fleet/service}"
                mkdir -p "$HEDDLE_HOST_DATA"
                """;
    }

    private String appSpec(Bundle bundle) throws IOException {
        AppSpec spec = bundle.appSpec();
        Map<String, Object> hooks = new LinkedHashMap<>();
        for (Map.Entry<AppSpec.Event, List<AppSpec.Hook>> event : spec.hooks().entrySet()) {
            List<Object> scripts = new ArrayList<>();
            for (AppSpec.Hook hook : event.getValue()) {
                scripts.add(hook(event.getKey().title() + "-" + (scripts.size() + 1), hook, bundle));
            }
            hooks.put(event.getKey().title(), scripts);
        }
        Map<String, Object> top = new LinkedHashMap<>();
        top.put("version", 0.0);
        top.put("os", "linux");
        top.put("files", spec.files().stream().map(StandaloneBundle::mapping).toList());
        top.put("file_exists_behavior", spec.existing().name());
        top.put(
                "permissions",
                spec.permissions().stream().map(StandaloneBundle::permission).toList());
        top.put("hooks", hooks);
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setDereferenceAliases(true);
        return new Yaml(options).dump(top);
    }

    private Map<String, Object> hook(String name, AppSpec.Hook hook, Bundle bundle) throws IOException {
        Files.setAttribute(bundle.folder().resolve(hook.location()), "unix:mode", 0755);
        String script = "#!/bin/sh\ncd \"${0%%/*}\" || exit\n. ./%s\ncd %s && exec %s\n"
                .formatted(ENVIRONMENT, FILES, quoted("./" + hook.location()));
        Files.setAttribute(addText(name, script), "unix:mode", 0755);
        Map<String, Object> item =
                new TreeMap<>(Map.of("location", name, "timeout", hook.timeout().toSeconds()));
        Optional.ofNullable(hook.runAs()).ifPresent(account -> item.put("runas", account));
        return item;
    }

    private static Map<String, Object> mapping(AppSpec.Mapping mapping) {
        return new TreeMap<>(Map.of(
                "source", Path.of(FILES).resolve(mapping.source()).toString(),
                "destination", mapping.destination().toString()));
    }

    private static Map<String, Object> permission(AppSpec.Permission permission) {
        Map<String, Object> item =
                new TreeMap<>(Map.of("object", permission.object().toString(), "pattern", permission.pattern()));
        if (!permission.except().isEmpty()) {
            item.put("except", permission.except());
        }
        if (permission.onFiles() != permission.onFolders()) {
            item.put("type", List.of(permission.onFiles() ? "file" : "directory"));
        }
        Optional.ofNullable(permission.owner()).ifPresent(owner -> item.put("owner", owner));
        Optional.ofNullable(permission.group()).ifPresent(group -> item.put("group", group));
        Optional.ofNullable(permission.mode()).ifPresent(mode -> item.put("mode", "%03o".formatted(mode)));
        return item;
    }

    private void addFolder(String name, Bundle bundle) throws IOException {
        entries.put(name, bundle.folder());
        bundle.entries().forEach((path, file) -> entries.put(name + "/" + path, file));
    }

    private Path addText(String name, String text) throws IOException {
        Path file = Files.writeString(scratch.resolve(name), text);
        entries.put(name, file);
        return file;
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
