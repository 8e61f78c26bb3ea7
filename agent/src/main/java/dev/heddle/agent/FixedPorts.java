package dev.heddle.agent;

import dev.heddle.agent.isolation.IsolationConfig;
import dev.heddle.agent.services.ServiceConfig;
import dev.heddle.agent.tools.KernelFile;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The ports that the agent and its services must have at every start. The kernel may give one that lies in its ephemeral range
 * to any outgoing connection while the agent is down, and a container that runs for months then keeps the agent from coming back.
 */
public record FixedPorts(Map<String, Integer> byKey, Path systemRoot) {
    /** By the end of the service's class: the key of its port, and that key's default. */
    private static final Map<String, Map.Entry<String, Integer>> OF_SERVICES = Map.of(
            "mapred.ShuffleHandler", Map.entry("mapreduce.shuffle.port", 13_562),
            "tez.auxservices.ShuffleHandler", Map.entry("tez.shuffle.port", 13_563),
            "YarnShuffleService", Map.entry("spark.shuffle.service.port", 7337));

    static FixedPorts read(Settings site, AgentConfig.Listening listening, List<ServiceConfig> services) {
        Map<String, Integer> ports = new TreeMap<>();
        Stream.of(listening.rpc(), listening.http())
                .forEach(address -> ports.put(address.key(), address.value().getPort()));
        OF_SERVICES.forEach((className, port) -> {
            if (services.stream()
                    .anyMatch(service -> service.className().value().endsWith(className))) {
                ports.put(
                        port.getKey(),
                        site.integer(port.getKey(), port.getValue()).value());
            }
        });
        return new FixedPorts(ports, IsolationConfig.systemRoot(site));
    }

    List<String> warnings() {
        Path settings = systemRoot.resolve("proc/sys/net/ipv4");
        String range =
                KernelFile.read(settings + "/ip_local_port_range").strip().replaceAll("\\s+", "-");
        String reserved = KernelFile.read(settings + "/ip_local_reserved_ports").strip();
        BitSet atRisk = KernelFile.members(range);
        atRisk.andNot(KernelFile.members(reserved));
        return byKey.entrySet().stream()
                .filter(port -> port.getValue() > 0 && atRisk.get(port.getValue()))
                .map(port ->
                        ("Port %d (%s) is in the kernel's ephemeral range, %s, so a connection may take it while the agent restarts."
                                        + " Choose a port outside the range, or reserve it: sysctl -w net.ipv4.ip_local_reserved_ports=%s")
                                .formatted(
                                        port.getValue(),
                                        port.getKey(),
                                        range,
                                        (reserved.isEmpty() ? "" : reserved + ",") + port.getValue()))
                .toList();
    }
}
