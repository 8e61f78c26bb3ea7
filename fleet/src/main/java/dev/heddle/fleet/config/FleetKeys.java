package dev.heddle.fleet.config;

import java.util.regex.Pattern;

/**
 * The keys under {@code fleet.}, and where each may be set. A setting that nobody would read is refused, since it would silently
 * do nothing. Hosts do not check: a newer Heddle may have made their package.
 */
public final class FleetKeys {
    private static final String PREFIX = "fleet.";
    private static final Pattern OF_HOSTS = Pattern.compile("health|drain\\.(by|start|busy|cancel|timeout)");
    private static final Pattern OF_COMMANDS = Pattern.compile(String.join(
            "|",
            "repository|key|poll|provider",
            "rollout\\.(batch|timeout)",
            "command\\.(list|add|remove|keep-alive|timeout)",
            "aws\\.(region|endpoint|group|hook|codedeploy)",
            "scale\\.(min|max|interval|give-up-after|policy|partition|start-up|horizon|linger|metric|total|target|sample)",
            "scale\\.schedule\\.[^.]+\\.(days|hours|zone|min|max)"));

    private FleetKeys() {}

    /** Whether a key's value goes to hosts with a package, as every one outside {@code fleet.} does. */
    public static boolean reachesHosts(String key) {
        return !key.startsWith(PREFIX)
                || OF_HOSTS.matcher(key.substring(PREFIX.length())).matches();
    }

    /** Checks the values of the fleet's folder, and returns them. */
    public static Values checkLayers(Values values) {
        for (String key : values.all().keySet()) {
            if (values.text(key).isPresent()
                    && !reachesHosts(key)
                    && !OF_COMMANDS.matcher(key.substring(PREFIX.length())).matches()) {
                throw values.invalid(key, "there is no such setting. Check its spelling and its indentation.");
            }
        }
        return values;
    }

    /** Checks a package's own values, and returns them. */
    public static Values checkPackage(Values values) {
        for (String key : checkLayers(values).all().keySet()) {
            if (values.text(key).isPresent() && !reachesHosts(key)) {
                throw values.invalid(
                        key,
                        "commands read this from the fleet's folder, not from a package. Move it to a layer there.");
            }
        }
        return values;
    }
}
