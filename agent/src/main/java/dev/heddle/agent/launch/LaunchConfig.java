package dev.heddle.agent.launch;

import dev.heddle.yarn.config.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * What the site adds to every container's environment, and its limits on shells there.
 *
 * @param inherited the agent's own values of the whitelisted variables
 * @param adminEnvironment holds only {@link #ADMIN_ENV} and the keys under it, for Hadoop to parse
 * @param forcedPath goes before the container's {@code PATH}; may be empty
 */
public record LaunchConfig(
        Map<String, String> inherited,
        Configuration adminEnvironment,
        String forcedPath,
        String home,
        ShellLimits shells) {
    static final String ADMIN_ENV = "yarn.nodemanager.admin-env";

    /**
     * For the shells that are opened in containers.
     *
     * @param most at once on this node
     */
    public record ShellLimits(int most, int mostForUser, Duration idle) {
        public static final String MOST_FOR_USER = "heddle.agent.shell.max-open-per-user";
        public static final String MOST = "heddle.agent.shell.max-open";

        static ShellLimits read(Settings site) {
            return new ShellLimits(
                    site.integer(MOST, 32).atLeast(0).atMost(1000).value(),
                    site.integer(MOST_FOR_USER, 16).atLeast(1).value(),
                    site.seconds("heddle.agent.shell.idle-seconds", 1800)
                            .atLeast(1)
                            .atMost(604_800)
                            .value());
        }
    }

    public static LaunchConfig read(Settings site) {
        // Hadoop's start scripts define these two, and every engine relies on them.
        Map<String, String> own = new HashMap<>(System.getenv());
        own.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
        own.put("HADOOP_CONF_DIR", site.dir().toAbsolutePath().toString());
        Map<String, String> inherited = new LinkedHashMap<>();
        for (String name : site.list("yarn.nodemanager.env-whitelist").value()) {
            String value = own.get(name);
            if (value != null) {
                inherited.put(name, value);
            }
        }
        Configuration admin = new Configuration(false);
        admin.set(ADMIN_ENV, site.text(ADMIN_ENV, "").value());
        site.keysUnder(ADMIN_ENV + ".")
                .forEach(key -> admin.set(key, site.text(key, "").value()));
        return new LaunchConfig(
                inherited,
                admin,
                site.text("yarn.nodemanager.force.path", "").value(),
                site.text("yarn.nodemanager.user-home-dir", "/home/").value(),
                ShellLimits.read(site));
    }
}
