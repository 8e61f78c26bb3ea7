package dev.heddle.fleet.host;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.AppSpec;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.bundle.ServiceProbes;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.script.Probe;
import dev.heddle.fleet.script.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A version on this host's disk, whose hooks and probes can be run. */
final class Revision {
    private static final Logger LOG = LoggerFactory.getLogger(Revision.class);
    private static final String USER = System.getProperty("user.name");

    private final Release release;
    private final Bundle bundle;
    private final Path logs;
    private final AppSpec spec;
    private final ServiceProbes probes;
    private final Map<String, String> environment;

    Revision(HostConfig config, Release release, Bundle bundle, Path logs) throws IOException {
        this.release = release;
        this.bundle = bundle;
        this.logs = logs;
        Target target = config.ticket().target();
        Values values = bundle.values(bundle.packedLayers(), target);
        spec = bundle.appSpec();
        probes = ServiceProbes.read(values);
        environment = Bundle.variables(values);
        environment.putAll(Map.of(
                "HEDDLE_TARGET",
                target.toString(),
                "HEDDLE_VERSION",
                release.version(),
                "HEDDLE_HOME",
                bundle.packedHeddle().orElse(config.heddle()).toString(),
                "HEDDLE_HOST_ID",
                config.id(),
                Probe.ADDRESS,
                config.address(),
                "HEDDLE_HOST_ROOT",
                StringUtils.stripEnd(config.root().toString(), "/"),
                "HEDDLE_HOST_DATA",
                Files.createDirectories(config.data().resolve("service")).toString(),
                "APPLICATION_NAME",
                target.service(),
                "DEPLOYMENT_GROUP_NAME",
                target.groupName(),
                "DEPLOYMENT_ID",
                release.version()));
    }

    Release release() {
        return release;
    }

    Bundle bundle() {
        return bundle;
    }

    AppSpec spec() {
        return spec;
    }

    ServiceProbes probes() {
        return probes;
    }

    /** Refuses, before anything is stopped, a hook that this host could not run. */
    void checkAccounts() {
        for (AppSpec.Hook hook : spec.allHooks()) {
            if (hook.runAs() != null && !hook.runAs().equals(USER) && !USER.equals("root")) {
                throw new FleetException("%s: runas %s needs heddle fleet host to run as root, not as %s."
                        .formatted(hook.place(), hook.runAs(), USER));
            }
        }
    }

    void run(AppSpec.Event... events) throws IOException {
        for (AppSpec.Event event : events) {
            Map<String, String> variables = new HashMap<>(environment);
            variables.put("LIFECYCLE_EVENT", event.title());
            for (AppSpec.Hook hook : spec.hooks(event)) {
                Path script = bundle.folder().resolve(hook.location());
                Files.setAttribute(script, "unix:mode", 0755);
                List<String> command = hook.runAs() == null || hook.runAs().equals(USER)
                        ? List.of(script.toString())
                        : List.of("runuser", "-u", hook.runAs(), "--", script.toString());
                LOG.info("Version {}: {} {}", release.version(), event.title(), hook.location());
                new Script(
                                "%s: %s's %s".formatted(hook.place(), event.title(), hook.location()),
                                command,
                                bundle.folder(),
                                variables,
                                hook.timeout())
                        .run(logs.resolve("%s-%s.log".formatted(event.title(), script.getFileName())));
            }
        }
    }

    /** The answer; empty if nothing listens. */
    Optional<String> ask(Probe probe) {
        return probe.ask(bundle.folder(), environment);
    }
}
