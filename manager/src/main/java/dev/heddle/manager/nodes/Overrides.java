package dev.heddle.manager.nodes;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.Durable.NodeSettings;
import dev.heddle.cluster.model.NodeOverride;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Limits;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;

/** Edits what operators have set for nodes. A key is {@code host}, for every node there, or {@code host:port}. */
public final class Overrides {
    /** They are stored as one record. */
    private static final int MAX_KEYS = 100_000;

    private Overrides() {}

    /** YARN's commands give a host alone as port 0. */
    public static String key(NodeIdProto node) {
        String host = Limits.whole(node.getHost(), Limits.NAME_CHARS, "host name");
        return node.getPort() == 0 ? host : host + ":" + node.getPort();
    }

    public static NodeIdProto onWire(String key) {
        int colon = key.lastIndexOf(':');
        return Ids.onWire(
                namesPort(key)
                        ? new NodeKey(key.substring(0, colon), Integer.parseInt(key.substring(colon + 1)))
                        : new NodeKey(key, 0));
    }

    static boolean namesPort(String key) {
        return key.matches(".*:\\d{1,9}");
    }

    /** The command that edits the override at each key. One that then says nothing is dropped. */
    public static <T> Command change(Map<String, T> values, BiFunction<NodeOverride, T, NodeOverride> edit) {
        return new Command.ChangeNodes(settings -> edited(settings, values, edit));
    }

    public static <T> NodeSettings edited(
            NodeSettings settings, Map<String, T> values, BiFunction<NodeOverride, T, NodeOverride> edit) {
        Map<String, NodeOverride> overrides = new TreeMap<>(settings.overrides());
        values.forEach((key, value) -> {
            overrides.put(key, edit.apply(overrides.getOrDefault(key, NodeOverride.NONE), value));
            overrides.remove(key, NodeOverride.NONE);
        });
        Limits.atMost(MAX_KEYS, overrides.size(), "nodes with settings of their own");
        return new NodeSettings(settings.partitions(), overrides);
    }
}
