package dev.heddle.manager.nodes;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.DNSToSwitchMapping;
import org.apache.hadoop.net.ScriptBasedMapping;
import org.apache.hadoop.util.ReflectionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a host's rack with the site's Hadoop mapping. Handler threads call it, and wait while its script runs. */
public final class Racks {
    private static final Logger LOG = LoggerFactory.getLogger(Racks.class);
    private static final String DEFAULT_RACK = "/default-rack";

    /** The class of the mapping, or nothing if the site has no topology. */
    public record Config(Optional<Class<? extends DNSToSwitchMapping>> mapping) {
        public static Config read(Settings site) {
            site.honour("net.topology.script.number.args", "net.topology.table.file.name");
            Setting<String> name =
                    site.text("net.topology.node.switch.mapping.impl", ScriptBasedMapping.class.getName());
            boolean scripted =
                    site.optionalText("net.topology.script.file.name").value().isPresent();
            if (!scripted && name.value().equals(ScriptBasedMapping.class.getName())) {
                return new Config(Optional.empty());
            }
            try {
                return new Config(Optional.of(Class.forName(name.value(), false, Racks.class.getClassLoader())
                        .asSubclass(DNSToSwitchMapping.class)));
            } catch (ClassNotFoundException | ClassCastException e) {
                throw name.invalid("no such rack mapping. Correct the name, or add its jar to HEDDLE_CLASSPATH.");
            }
        }
    }

    private final Optional<DNSToSwitchMapping> mapping;

    public Racks(Config config, Configuration hadoop) {
        mapping = config.mapping().map(type -> ReflectionUtils.newInstance(type, hadoop));
    }

    String of(String host) {
        if (mapping.isEmpty()) {
            return DEFAULT_RACK;
        }
        List<String> racks = mapping.get().resolve(List.of(host));
        String rack = racks == null || racks.isEmpty() ? null : racks.get(0);
        if (rack == null || !rack.startsWith("/")) {
            LOG.warn(
                    "The rack mapping gave {} for {}, so it is in {}. A rack's name starts with a slash.",
                    rack,
                    host,
                    DEFAULT_RACK);
            return DEFAULT_RACK;
        }
        return rack;
    }
}
