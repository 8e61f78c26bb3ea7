package dev.heddle.manager.tokens;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.yarn.wire.Ids;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.SystemCredentialsForAppsProto;

/**
 * The tokens that the manager has fetched for applications, as agents are sent them. A NodeManager replaces all that it
 * has with each list, so every list is whole. The writer changes it; any thread reads it.
 */
public final class FreshTokens {
    private final Map<ApplicationKey, SystemCredentialsForAppsProto> byApplication = new ConcurrentHashMap<>();
    private volatile long version;

    /** Zero until there is anything to send. It rises with each addition, and an agent repeats the last that it was sent. */
    public long version() {
        return version;
    }

    public Collection<SystemCredentialsForAppsProto> all() {
        return List.copyOf(byApplication.values());
    }

    public boolean includes(ApplicationKey id) {
        return byApplication.containsKey(id);
    }

    /** The first version is random, so that an agent's number from an earlier manager cannot pass for a current one. */
    void put(ApplicationKey id, ByteString credentials) {
        if (!credentials.isEmpty()) {
            byApplication.put(
                    id,
                    SystemCredentialsForAppsProto.newBuilder()
                            .setAppId(Ids.onWire(id))
                            .setCredentialsForApp(credentials)
                            .build());
            long before = version;
            version = before == 0 ? ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE / 2) : before + 1;
        }
    }

    void remove(ApplicationKey id) {
        byApplication.remove(id);
    }
}
