package dev.heddle.agent.image;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What the site allows of images. The lists are those of stock's {@code container-executor.cfg}.
 *
 * @param allowed whether {@code docker} is among the allowed runtimes
 * @param command the engine, if the site names one
 * @param options of the site's own, for the engine's {@code create}
 * @param mounts what every image gets
 */
public record ImageConfig(
        Setting<Boolean> allowed,
        String defaultRuntime,
        String defaultImage,
        boolean alwaysPulls,
        Optional<String> command,
        List<String> options,
        List<String> registries,
        List<String> readable,
        List<String> writable,
        List<Mount> mounts,
        List<String> tmpfs,
        List<String> networks,
        String defaultNetwork,
        List<String> capabilities) {
    static final String RUNTIMES = "yarn.nodemanager.runtime.linux.allowed-runtimes";
    static final String DOCKER = "yarn.nodemanager.runtime.linux.docker.";

    public static ImageConfig read(Settings site, Supplier<Settings> file) {
        Setting<Boolean> allowed =
                site.list(RUNTIMES, "default").map(names -> names.stream().anyMatch("docker"::equalsIgnoreCase));
        Settings executorFile = allowed.value() ? file.get() : site;
        Setting<Boolean> module = executorFile.flag("docker.module.enabled", true);
        if (!module.value()) {
            throw module.invalid("images are off here, and on in %s. Make the two agree.".formatted(RUNTIMES));
        }
        // Stock's default grants a dozen. Here there are none unless the site lists them.
        Setting<List<String>> capabilities = site.list(DOCKER + "capabilities");
        return new ImageConfig(
                allowed,
                site.text("yarn.nodemanager.runtime.linux.type", "").value(),
                site.text(DOCKER + "image-name", "").value(),
                site.flag(DOCKER + "image-update", false).value(),
                executorFile.optionalText("docker.binary").value(),
                site.list("heddle.agent.image.options").value(),
                executorFile.list("docker.trusted.registries").value(),
                executorFile.list("docker.allowed.ro-mounts").value(),
                executorFile.list("docker.allowed.rw-mounts").value(),
                Stream.concat(
                                mounts(site.list(DOCKER + "default-ro-mounts"), false),
                                mounts(site.list(DOCKER + "default-rw-mounts"), true))
                        .toList(),
                site.list(DOCKER + "default-tmpfs-mounts").value(),
                within(
                        site.list(DOCKER + "allowed-container-networks", "host", "none", "bridge")
                                .value(),
                        executorFile.list("docker.allowed.networks")),
                site.text(DOCKER + "default-container-network", "host").value(),
                within(
                        capabilities.value().stream()
                                .filter(name -> capabilities.isSet() && !name.equalsIgnoreCase("none"))
                                .toList(),
                        executorFile.list("docker.allowed.capabilities")));
    }

    /** Where both files have a list, a name must be on both. */
    private static List<String> within(List<String> names, Setting<List<String>> allowed) {
        return names.stream()
                .filter(name -> !allowed.isSet() || allowed.value().contains(name))
                .toList();
    }

    private static Stream<Mount> mounts(Setting<List<String>> listed, boolean writable) {
        return listed.value().stream().map(text -> {
            try {
                return Mount.parse(text, writable);
            } catch (IOException e) {
                throw listed.invalid(e.getMessage() + ".");
            }
        });
    }
}
