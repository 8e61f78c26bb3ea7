package dev.heddle.agent.services;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.List;
import java.util.Optional;

/**
 * One auxiliary service.
 *
 * @param classPath entries joined with colons, where {@code DIR/*} stands for the jars in DIR
 * @param systemClasses with a class path, the prefixes of classes that still come from the agent; empty for Hadoop's list
 * @param keepsOwnState whether the service gets a folder in which to recover by itself
 */
public record ServiceConfig(
        String name,
        Setting<String> className,
        Optional<String> classPath,
        List<String> systemClasses,
        boolean keepsOwnState) {
    public static final String NAMES = "yarn.nodemanager.aux-services";

    public static List<ServiceConfig> readAll(Settings site) {
        Setting<List<String>> names = site.list(NAMES);
        boolean keepsOwnState =
                site.flag("yarn.nodemanager.recovery.enabled", false).value();
        return names.value().stream()
                .distinct()
                .map(name -> {
                    if (!name.matches("[A-Za-z_]\\w*")) {
                        throw names.invalid(
                                "'%s' cannot name a service. Use letters, digits and underscores.".formatted(name));
                    }
                    return read(site, name, keepsOwnState);
                })
                .toList();
    }

    private static ServiceConfig read(Settings site, String name, boolean keepsOwnState) {
        String prefix = NAMES + "." + name;
        Setting<String> className = site.text(prefix + ".class", "");
        if (className.value().isEmpty()) {
            throw className.invalid(
                    "the service %s is listed in %s, but has no class. Name one.".formatted(name, NAMES));
        }
        return new ServiceConfig(
                name,
                className,
                site.optionalText(prefix + ".classpath").value(),
                site.list(prefix + ".system-classes").value(),
                keepsOwnState);
    }
}
