package dev.heddle.agent.isolation;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Stock's {@code container-executor.cfg}: lines of {@code key=value}, with sections that add nothing to the keys. */
final class ExecutorFile {
    private ExecutorFile() {}

    /** The site's settings under the file's, if it is in the configuration folder. */
    static Settings read(Settings site) {
        Path file = site.dir().resolve("container-executor.cfg");
        List<String> lines = TextFile.read(file).orElse("").lines().toList();
        List<Property> properties = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            Location location = new Location(file.toString(), i + 1);
            String line = lines.get(i).replaceFirst("#.*", "").strip();
            String[] parts = line.split("=", 2);
            if (parts.length == 2 && !parts[1].isBlank()) {
                properties.add(new Property(parts[0].strip(), parts[1].strip(), false, location));
            } else if (parts.length == 1 && !line.matches("|\\[.*]")) {
                throw new ConfigException(
                        location, "%s is not a setting. Write key=value.".formatted(Problem.quote(line)));
            }
        }
        return site.under(properties);
    }
}
