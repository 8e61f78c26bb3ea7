package dev.heddle.fleet.config;

import dev.heddle.fleet.FleetException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Where a package is deployed. Each part is safe as a file's name, a key in a bucket and a word in a command. */
public record Target(String site, String stage, String service, String cluster) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,59}");

    public Target {
        Stream.of(site, stage, service, cluster).forEach(part -> requireName("part of a target", part));
    }

    /** Reads {@code SITE/STAGE/SERVICE/CLUSTER}. */
    public static Target parse(String path) {
        String[] parts = StringUtils.split(path, '/');
        if (parts.length != 4) {
            throw new FleetException("'%s' is not a target. Write SITE/STAGE/SERVICE/CLUSTER.".formatted(path));
        }
        return new Target(parts[0], parts[1], parts[2], parts[3]);
    }

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** Returns the text if it is a name. The message calls it {@code what}, such as "version". */
    public static String requireName(String what, String text) {
        if (!isName(text)) {
            throw new FleetException(
                    "'%s' is not a valid %s. Use up to 60 letters, digits, dots, dashes and underscores, starting with a letter or digit."
                            .formatted(text, what));
        }
        return text;
    }

    public List<String> parts() {
        return List.of(site, stage, service, cluster);
    }

    /** The name of its group of machines in a cloud. Parts may hold dashes, so only {@link Layers} can read it back. */
    public String groupName() {
        return String.join("-", service, cluster, stage, site);
    }

    @Override
    public String toString() {
        return String.join("/", parts());
    }
}
