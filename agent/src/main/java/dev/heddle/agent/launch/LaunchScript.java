package dev.heddle.agent.launch;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.util.Apps;

/**
 * Writes {@code launch_container.sh}, and the script for shells.
 *
 * <p>The agent's values are quoted, and stay text. The application's values and its command go between double quotes with no
 * escaping, so bash expands them, and parses the command twice. Every YARN client quotes for exactly that.
 */
final class LaunchScript {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{?#?([A-Za-z_]\\w*)");
    private static final String ADD_OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED"
            + " --add-exports=java.base/sun.net.dns=ALL-UNNAMED"
            + " --add-exports=java.base/sun.net.util=ALL-UNNAMED";

    private final LaunchConfig config;
    private final Path work;
    private final Path logDir;
    private final boolean inImage;
    private final StringBuilder text = new StringBuilder();

    LaunchScript(LaunchConfig config, Path work, Path logDir, boolean inImage) {
        this.work = work;
        this.inImage = inImage;
        this.config = config;
        this.logDir = logDir;
    }

    /**
     * Works out the folder and the environment that both scripts give.
     *
     * @param fixed the agent's variables, which the application cannot override
     * @param extraClassPath folders to put last on the {@code CLASSPATH}
     */
    LaunchScript with(LaunchRequest request, Map<String, String> fixed, List<Path> extraClassPath) {
        text.append("cd ").append(quote(work.toString())).append('\n');
        Map<String, String> own = applicationVariables(request);
        config.inherited().forEach((name, value) -> {
            if (!own.containsKey(name)) {
                // An image's own JAVA_HOME and PATH come before the machine's.
                export(name, inImage ? "${%s:-%s}".formatted(name, quote(value)) : quote(value));
            }
        });
        fixed.forEach((name, value) -> export(name, quote(value)));
        export("JVM_PID", "$$");
        own.keySet().removeAll(fixed.keySet());
        own.remove("JVM_PID");
        inOrderOfReference(own).forEach(name -> export(name, '"' + own.getOrDefault(name, "") + '"'));
        extraClassPath.forEach(folder -> export("CLASSPATH", "\"$CLASSPATH\":" + quote(folder.toString())));

        return this;
    }

    /** The script that runs the container's command. */
    String launching(LaunchRequest request) {
        return "#!/bin/bash\nset -o pipefail -e\nexec >%s 2>%s\n%sexec /bin/bash -c \"%s\"\n"
                .formatted(
                        quote(logDir.resolve("prelaunch.out").toString()),
                        quote(logDir.resolve("prelaunch.err").toString()),
                        text,
                        expand(String.join(" ", request.command())));
    }

    /** The script that starts a shell beside it. It takes more variables as arguments, and leaves no history behind. */
    String entering() {
        return "#!/bin/bash\n%sexport \"$@\" HISTFILE=\nexec /bin/bash --norc\n".formatted(text);
    }

    private Map<String, String> applicationVariables(LaunchRequest request) {
        Map<String, String> variables = new TreeMap<>(request.environment());
        Apps.setEnvFromInputProperty(variables, LaunchConfig.ADMIN_ENV, "", config.adminEnvironment(), ":");
        if (!config.forcedPath().isEmpty()) {
            String asked = variables.getOrDefault("PATH", "");
            variables.put("PATH", config.forcedPath() + ":" + (asked.isEmpty() ? "$PATH" : asked));
        }
        variables.replaceAll((name, value) -> expand(value));
        return variables;
    }

    private String expand(String template) {
        return template.replace("<LOG_DIR>", logDir.toString())
                .replace("<CPS>", ":")
                .replace("<ADD_OPENS>", ADD_OPENS)
                .replace("{{", "$")
                .replace("}}", "");
    }

    /** Each name after those that its value refers to. Iterative, because a user chooses the depth. */
    private static Set<String> inOrderOfReference(Map<String, String> variables) {
        Set<String> ordered = new LinkedHashSet<>();
        Set<String> opened = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(variables.keySet());
        while (!pending.isEmpty()) {
            String name = pending.pop();
            if (!opened.add(name)) {
                ordered.add(name);
                continue;
            }
            pending.push(name);
            REFERENCE
                    .matcher(variables.getOrDefault(name, ""))
                    .results()
                    .map(reference -> reference.group(1))
                    .filter(other -> variables.containsKey(other) && !opened.contains(other))
                    .distinct()
                    .forEach(pending::push);
        }
        return ordered;
    }

    private void export(String name, String shellWord) {
        text.append("export ").append(name).append('=').append(shellWord).append('\n');
    }

    private static String quote(String value) {
        return "'" + value.replace("'", "'\\''") + "'";
    }
}
