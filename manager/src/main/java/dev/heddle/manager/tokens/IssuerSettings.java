package dev.heddle.manager.tokens;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Setting;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** The settings that a submission brings along, so that the manager can reach a file system that the site's files do not name. */
final class IssuerSettings {
    /** Stock takes any key. These say where a name service is, and cannot change how the manager itself behaves. */
    private static final List<String> ALLOWED = List.of(
            "dfs.nameservices",
            "dfs.ha.namenodes.",
            "dfs.namenode.rpc-address",
            "dfs.namenode.http-address",
            "dfs.namenode.https-address",
            "dfs.namenode.kerberos.principal",
            "dfs.client.failover.");

    private IssuerSettings() {}

    /** A value with a variable is left out, since it could quote one of the manager's own settings. */
    static Map<String, String> read(ByteString bytes, Setting<Integer> maxBytes) {
        if (bytes.size() > maxBytes.value()) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "The settings for renewing tokens take %d bytes, and the limit is %d. Send fewer, or raise %s."
                            .formatted(bytes.size(), maxBytes.value(), maxBytes.key()));
        }
        if (bytes.isEmpty()) {
            return Map.of();
        }
        // Configuration.readFields would allocate whatever lengths the bytes claim.
        Map<String, String> settings = new TreeMap<>();
        try (DataInputStream in = new DataInputStream(bytes.newInput())) {
            for (int left = WritableUtils.readVInt(in); left > 0; left--) {
                String key = Text.readString(in, bytes.size());
                String value = Text.readString(in, bytes.size());
                for (int sources = in.readInt(); sources > 0; sources--) {
                    in.skipNBytes(in.readInt());
                }
                if (ALLOWED.stream().anyMatch(key::startsWith) && !value.contains("${")) {
                    settings.put(key, value);
                }
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "The settings for renewing tokens cannot be read. Write them with Configuration.write.");
        }
        return settings;
    }
}
