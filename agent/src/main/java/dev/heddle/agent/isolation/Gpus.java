package dev.heddle.agent.isolation;

import dev.heddle.agent.tools.Tool;
import dev.heddle.agent.users.Identity;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's GPUs, in the order by which the manager counts them, and how a container is kept from the others. */
public final class Gpus {
    private static final Logger LOG = LoggerFactory.getLogger(Gpus.class);
    private static final String PLUGINS = "yarn.nodemanager.resource-plugins";
    private static final Pattern FACT = Pattern.compile("(?m)^\\s+(GPU UUID|Minor Number)\\s*: (\\S+)");

    /** Version 2 of cgroups can deny a device only through a BPF program. A mount that forbids it works in both. */
    private static final String MASK =
            "while [[ $1 != -- ]]; do mount --bind -o nodev \"$1\" \"$1\" || exit; shift; done; shift; exec \"$@\"";

    /**
     * Whether and how they are discovered.
     *
     * @param allowed {@code auto}, or {@code INDEX:MINOR} for each that may be used
     */
    public record Config(Setting<Boolean> discovered, String tool, Setting<List<String>> allowed, Path devices) {
        static Config read(Settings site, Path systemRoot) {
            Setting<List<String>> plugins = site.list(PLUGINS);
            if (!List.of(ResourceTypes.GPU).containsAll(plugins.value())) {
                throw plugins.invalid(
                        "Heddle has only the plugin %s. Offer other types with yarn.nodemanager.resource-type.NAME."
                                .formatted(ResourceTypes.GPU));
            }
            if (!plugins.value().isEmpty() && site.resourceTypes().indexOf(ResourceTypes.GPU) < 0) {
                throw plugins.invalid("there is no such resource type. List it in yarn.resource-types.");
            }
            Setting<List<String>> allowed = site.list(PLUGINS + ".gpu.allowed-gpu-devices", "auto");
            if (!String.join(",", allowed.value()).matches("auto|(\\d++:\\d++,?)++")) {
                throw allowed.invalid("write auto, or INDEX:MINOR for each GPU, as in 0:0,1:1.");
            }
            String tool = site.optionalText(PLUGINS + ".gpu.path-to-discovery-executables")
                    .value()
                    .orElse("nvidia-smi");
            return new Config(
                    plugins.map(names -> !names.isEmpty()),
                    tool.contains("/") && Files.isDirectory(Path.of(tool)) ? tool + "/nvidia-smi" : tool,
                    allowed,
                    systemRoot.resolve("dev"));
        }
    }

    /** {@code id} is what CUDA knows it by. One that was only declared has no device file. */
    private record Gpu(String id, Optional<Path> file) {}

    private final List<Gpu> all = new ArrayList<>();
    private final List<Gpu> offered = new ArrayList<>();
    private final boolean canMask = Identity.ofAgent().uid() == 0;

    /**
     * Discovers them, or else takes the site's word for their number.
     *
     * @throws ConfigException if discovery was asked for and fails
     */
    public Gpus(Config config, long declared) {
        if (!config.discovered().value()) {
            LongStream.range(0, declared)
                    .forEach(index -> offered.add(new Gpu(Long.toString(index), Optional.empty())));
            return;
        }
        try {
            discover(config);
            if (canMask) {
                Tool.run(
                        Stream.concat(masking(List.of()).stream(), Stream.of("true"))
                                .toList(),
                        Tool.USUAL_LIMIT);
            } else {
                LOG.warn(
                        "The agent is not root, so only CUDA_VISIBLE_DEVICES keeps containers from one another's GPUs");
            }
        } catch (IOException e) {
            throw config.discovered()
                    .invalid(
                            "%s. Install NVIDIA's driver, set %s.gpu.path-to-discovery-executables, or remove the plugin on this node."
                                    .formatted(e.getMessage(), PLUGINS));
        }
        LOG.info("Offering the GPUs {}", offered.stream().map(Gpu::id).toList());
    }

    /** The long report is the only one with minor numbers. It gives each GPU's UUID first. */
    private void discover(Config config) throws IOException {
        String uuid = "";
        for (MatchResult fact :
                FACT.matcher(Tool.run(config.tool(), "-q")).results().toList()) {
            if (fact.group(1).equals("GPU UUID")) {
                uuid = fact.group(2);
            } else if (fact.group(2).matches("\\d+")) {
                all.add(new Gpu(uuid, Optional.of(config.devices().resolve("nvidia" + fact.group(2)))));
            }
        }
        if (all.isEmpty()) {
            throw new IOException(config.tool() + " lists no GPU");
        }
        for (String wanted : config.allowed().value()) {
            List<Gpu> matching = all.stream()
                    .filter(gpu -> wanted.equals("auto")
                            || gpu.file().orElseThrow().endsWith("nvidia" + wanted.substring(wanted.indexOf(':') + 1)))
                    .toList();
            if (matching.isEmpty()) {
                throw config.allowed()
                        .invalid("this node has no GPU %s. See nvidia-smi -q for the minor numbers.".formatted(wanted));
            }
            matching.stream().filter(gpu -> !offered.contains(gpu)).forEach(offered::add);
        }
    }

    public int count() {
        return offered.size();
    }

    /** Those that Heddle's manager named. A stock one names none, and then the agent takes idle ones. */
    List<Integer> assign(List<Integer> named, long count, Set<Integer> inUse) throws IOException {
        List<Integer> assigned = named.isEmpty()
                ? IntStream.range(0, count())
                        .filter(index -> !inUse.contains(index))
                        .limit(count)
                        .boxed()
                        .toList()
                : named;
        if (assigned.size() < count || assigned.stream().anyMatch(index -> index >= count())) {
            throw new IOException("it was granted %d GPUs, and this node does not have them free. It has %d in all"
                    .formatted(count, count()));
        }
        return assigned;
    }

    List<String> ids(List<Integer> assigned) {
        return assigned.stream().map(index -> offered.get(index).id()).toList();
    }

    /** On a node with GPUs, a container that has none is told so. */
    Map<String, String> variables(List<Integer> assigned) {
        return offered.isEmpty() ? Map.of() : Map.of("CUDA_VISIBLE_DEVICES", String.join(",", ids(assigned)));
    }

    /** The start of a command that runs the rest where the other GPUs cannot be opened. */
    List<String> masking(List<Integer> assigned) {
        List<String> own = ids(assigned);
        List<String> files = all.stream()
                .filter(gpu -> canMask && !own.contains(gpu.id()))
                .flatMap(gpu -> gpu.file().stream())
                .map(Path::toString)
                .toList();
        return files.isEmpty()
                ? List.of()
                : Stream.of(
                                List.of("unshare", "--mount", "--propagation=slave", "/bin/bash", "-c", MASK, "-"),
                                files,
                                List.of("--"))
                        .flatMap(List::stream)
                        .toList();
    }
}
