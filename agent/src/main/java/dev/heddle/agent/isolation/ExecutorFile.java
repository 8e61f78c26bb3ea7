package dev.heddle.agent.isolation;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.config.TextFile;
import dev.heddle.yarn.queues.Inspection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Stock's {@code container-executor.cfg}: lines of {@code key=value}, in sections. */
final class ExecutorFile {
    private static final List<String> HONOURED = List.of(
            "min.user.id",
            "banned.users",
            "allowed.system.users",
            "docker.module.enabled",
            "docker.binary",
            "docker.trusted.registries",
            "docker.allowed.ro-mounts",
            "docker.allowed.rw-mounts",
            "docker.allowed.networks",
            "docker.allowed.capabilities");

    /** These set up stock's own program, or allow what Heddle never does, so nothing is lost without them. */
    private static final Pattern HARMLESS = Pattern.compile(
            "(yarn|feature|gpu|fpga|cgroups|runc|devices)\\..*|docker\\.(privileged-containers\\..*"
                    + "|allowed\\.(devices|volume-drivers|runtimes)|(no-new-privileges|host-pid-namespace|service-mode)\\.enabled|inspect\\.max\\.retries)");

    private ExecutorFile() {}

    /** The site's settings under the file's, if it is in the configuration folder. A key that may be a misspelt restriction is refused. */
    static Settings read(Settings site) {
        Path file = site.dir().resolve(Inspection.EXECUTOR_FILE);
        List<String> lines = TextFile.read(file).orElse("").lines().toList();
        List<Property> properties = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        String section = "";
        for (int i = 0; i < lines.size(); i++) {
            Location location = new Location(file.toString(), i + 1);
            String line = lines.get(i).replaceFirst("#.*", "").strip();
            String[] parts = line.split("\\s*=\\s*", 2);
            String key = parts[0].startsWith(section) ? parts[0] : section + parts[0];
            if (line.indexOf('\0') >= 0) {
                problems.add(Problem.error(location, "the line holds a NUL character. Save the file as plain text."));
            } else if (line.matches("\\[.*]")) {
                section = line.substring(1, line.length() - 1).strip() + ".";
            } else if (parts.length == 1 && !line.isEmpty()) {
                problems.add(Problem.error(
                        location, "%s is not a setting. Write key=value.".formatted(Problem.quote(line))));
            } else if (HONOURED.contains(key) && !parts[1].isEmpty()) {
                properties.add(new Property(key, parts[1], false, location));
            } else if (!line.isEmpty()
                    && !HONOURED.contains(key)
                    && !HARMLESS.matcher(key).matches()) {
                problems.add(Problem.error(
                        location,
                        "%s is not a key of this %s. %s"
                                .formatted(
                                        parts[0],
                                        section.isEmpty() ? "file" : "section",
                                        HONOURED.contains(parts[0])
                                                ? "Move it above the first section."
                                                : Spelling.nearest(key, HONOURED)
                                                        .map("Did you mean %s?"::formatted)
                                                        .orElse("Remove it."))));
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
        return site.under(properties);
    }
}
