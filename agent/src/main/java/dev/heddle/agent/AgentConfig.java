package dev.heddle.agent;

import dev.heddle.agent.disk.DiskConfig;
import dev.heddle.agent.health.HealthScript;
import dev.heddle.agent.isolation.IsolationConfig;
import dev.heddle.agent.launch.LaunchConfig;
import dev.heddle.agent.logs.LogConfig;
import dev.heddle.agent.meter.MemoryPolicy;
import dev.heddle.agent.protocol.Capacity;
import dev.heddle.agent.protocol.Tracker;
import dev.heddle.agent.services.ServiceConfig;
import dev.heddle.agent.shipping.ShippingConfig;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Tls;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Every setting that the agent honours.
 *
 * @param killGrace between SIGTERM and SIGKILL
 * @param leavesWorkRunning whether a clean stop leaves containers for the next agent
 */
public record AgentConfig(
        Path dataDir,
        SecurityConfig security,
        Tracker.Managers managers,
        Listening listening,
        Capacity capacity,
        DiskConfig disks,
        long cacheTargetBytes,
        LaunchConfig launch,
        IsolationConfig isolation,
        FixedPorts ports,
        Duration killGrace,
        MemoryPolicy memoryPolicy,
        Duration measureInterval,
        List<HealthScript> healthScripts,
        List<ServiceConfig> services,
        LogConfig logs,
        Optional<ShippingConfig> shipping,
        boolean leavesWorkRunning) {
    private static final String AGENT = "yarn.nodemanager.";

    /**
     * Where the agent listens.
     *
     * @param bindHost if present, the host to listen on in place of those in the two addresses
     */
    public record Listening(
            Setting<InetSocketAddress> rpc,
            Setting<InetSocketAddress> http,
            Optional<String> bindHost,
            int handlers,
            int maxMessageBytes) {
        static Listening read(Settings site) {
            // No handler waits for a download or a launch, so a few do the work of YARN's twenty.
            Setting<Integer> handlers = site.integer(AGENT + "container-manager.thread-count", 20);
            // A message is held whole before its sender is known, and Hadoop's 128 MiB is an eighth of the heap.
            Setting<Integer> message = site.integer("ipc.maximum.data.length", 128 << 20);
            Setting<InetSocketAddress> http = site.address(AGENT + "webapp.address", "0.0.0.0", 8042);
            Setting<InetSocketAddress> https = site.address(AGENT + "webapp.https.address", "0.0.0.0", 8044);
            return new Listening(
                    site.address(AGENT + "address", "0.0.0.0", 0),
                    Tls.isOn(site) ? https : http,
                    site.optionalText(AGENT + "bind-host").value(),
                    handlers.atLeast(1).atMost(1000).orElse(4),
                    message.atLeast(1).orElse(32 << 20));
        }
    }

    /** Opens no socket and writes nothing. */
    public static AgentConfig read(Settings site) {
        SecurityConfig security = SecurityConfig.read(site);
        Setting<Boolean> supervised = site.flag(AGENT + "recovery.supervised", false);
        Duration nodeInterval =
                site.millis(AGENT + "resource-monitor.interval-ms", 3000).value();
        long usualMillis = nodeInterval.toMillis() > 0 ? nodeInterval.toMillis() : 3000;
        Listening listening = Listening.read(site);
        List<ServiceConfig> services = ServiceConfig.readAll(site);
        IsolationConfig isolation = IsolationConfig.read(site);
        return new AgentConfig(
                site.dataDir("agent"),
                security,
                Tracker.Managers.read(site),
                listening,
                Capacity.read(site),
                DiskConfig.read(site),
                (long) site.integer(AGENT + "localizer.cache.target-size-mb", 10_240)
                                .atLeast(0)
                                .value()
                        << 20,
                LaunchConfig.read(site),
                isolation,
                FixedPorts.read(site, listening, services),
                site.millis(AGENT + "sleep-delay-before-sigkill.ms", 250)
                        .atLeast(0)
                        .value(),
                MemoryPolicy.read(site, isolation.limits().memoryEnforced()),
                site.millis(AGENT + "container-monitor.interval-ms", usualMillis)
                        .atLeast(1)
                        .value(),
                HealthScript.readAll(site),
                services,
                LogConfig.read(site),
                ShippingConfig.read(site),
                supervised.orElse(true));
    }
}
