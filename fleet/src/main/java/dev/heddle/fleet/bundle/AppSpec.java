package dev.heddle.fleet.bundle;

import dev.heddle.fleet.config.YamlFile;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.CaseUtils;
import org.jspecify.annotations.Nullable;

/** A package's {@code appspec.yml}, in CodeDeploy's format. Each part remembers its place, as {@code file:line}. */
public record AppSpec(
        List<Mapping> files, Existing existing, List<Permission> permissions, Map<Event, List<Hook>> hooks) {
    public static final String FILE = "appspec.yml";

    /** The source is a file or a folder of the package; empty for all of it. The destination is an absolute folder. */
    public record Mapping(Path source, Path destination, String place) {}

    /** What to do with a file that is in the way, and that the last version did not install. */
    public enum Existing {
        DISALLOW,
        OVERWRITE,
        RETAIN
    }

    /** Applies to what the package installs at or under {@code object}. */
    public record Permission(
            Path object,
            String pattern,
            List<String> except,
            @Nullable String owner,
            @Nullable String group,
            @Nullable Integer mode,
            boolean onFiles,
            boolean onFolders,
            String place) {
        public boolean covers(Path path, boolean isFolder) {
            if (!path.startsWith(object) || !(isFolder ? onFolders : onFiles)) {
                return false;
            }
            Path relative = object.relativize(path);
            return path.equals(object)
                    ? !isFolder || pattern.equals("**")
                    : matches(pattern, relative) && except.stream().noneMatch(glob -> matches(glob, relative));
        }

        private static boolean matches(String glob, Path path) {
            return FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(path);
        }
    }

    public record Hook(
            Path location, Duration timeout, @Nullable String runAs, String place) {}

    /** In the order in which they happen. The first three run the scripts of the version that is being replaced. */
    public enum Event {
        BEFORE_BLOCK_TRAFFIC,
        AFTER_BLOCK_TRAFFIC,
        APPLICATION_STOP,
        BEFORE_INSTALL,
        AFTER_INSTALL,
        APPLICATION_START,
        VALIDATE_SERVICE,
        BEFORE_ALLOW_TRAFFIC,
        AFTER_ALLOW_TRAFFIC;

        /** As the file spells it. */
        public String title() {
            return CaseUtils.toCamelCase(name(), true, '_');
        }
    }

    /** Reads a file, which messages call by this name. */
    public static AppSpec read(Path file, String name) {
        return new AppSpecReader(new YamlFile(file, name), name).read();
    }

    public List<Hook> hooks(Event event) {
        return hooks.getOrDefault(event, List.of());
    }

    public List<Hook> allHooks() {
        return hooks.values().stream().flatMap(List::stream).toList();
    }
}
