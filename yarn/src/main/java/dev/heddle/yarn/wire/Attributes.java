package dev.heddle.yarn.wire;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeAttributeKeyProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeAttributeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeAttributeTypeProto;

/** Node attributes. The core names one {@code prefix/name}, and the prefix says who sets it. */
public final class Attributes {
    public static final String OPERATORS = "rm.yarn.io";
    public static final String AGENTS = "nm.yarn.io";
    public static final int MAX_PER_NODE = 256;

    private static final Pattern NAME = Pattern.compile("[0-9a-zA-Z][0-9a-zA-Z_.-]{0,254}");
    private static final Pattern VALUE = Pattern.compile("[0-9a-zA-Z_.-]{0,255}");

    private Attributes() {}

    /** Refuses an attribute that is badly spelt, given twice, or not under {@code prefix}. */
    public static Map<String, String> read(List<NodeAttributeProto> attributes, String prefix) {
        Limits.atMost(MAX_PER_NODE, attributes.size(), "attributes on one node");
        Map<String, String> values = new TreeMap<>();
        for (NodeAttributeProto attribute : attributes) {
            NodeAttributeKeyProto key = attribute.getAttributeKey();
            String problem = null;
            if (!key.getAttributePrefix().equals(prefix)) {
                problem = "must have the prefix " + prefix;
            } else if (!NAME.matcher(key.getAttributeName()).matches()
                    || !VALUE.matcher(attribute.getAttributeValue()).matches()) {
                problem = "may have only letters, digits and _.- in its name and value, up to 255 of them";
            } else if (values.put(name(key), attribute.getAttributeValue()) != null) {
                problem = "must be given only once for a node";
            }
            if (problem != null) {
                throw new RefusedException(
                        RefusedException.Code.CONFLICT,
                        "The attribute %s %s.".formatted(Problem.quote(name(key)), problem));
            }
        }
        return values;
    }

    public static String name(NodeAttributeKeyProto key) {
        return key.getAttributePrefix() + "/" + key.getAttributeName();
    }

    public static NodeAttributeKeyProto key(String name) {
        int slash = name.indexOf('/');
        return NodeAttributeKeyProto.newBuilder()
                .setAttributePrefix(name.substring(0, slash))
                .setAttributeName(name.substring(slash + 1))
                .build();
    }

    public static List<NodeAttributeProto> onWire(Map<String, String> attributes) {
        return attributes.entrySet().stream()
                .map(attribute -> NodeAttributeProto.newBuilder()
                        .setAttributeKey(key(attribute.getKey()))
                        .setAttributeType(NodeAttributeTypeProto.STRING)
                        .setAttributeValue(attribute.getValue())
                        .build())
                .toList();
    }
}
