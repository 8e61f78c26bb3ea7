package dev.heddle.manager;

import dev.heddle.manager.config.KeyPolicies;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import dev.heddle.store.Change;
import dev.heddle.yarn.token.RollingKey;
import dev.heddle.yarn.token.SigningKey;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** The keys behind all tokens. Only masters' keys are stored: agents are given new ones whenever they register. */
record Keyring(RollingKey masters, RollingKey nodes, RollingKey containers) {
    static Keyring of(KeyPolicies policies, Optional<Change.MasterKeys> stored) {
        List<SigningKey> earlier = stored.stream()
                .flatMap(keys -> keys.keys().stream())
                .map(key -> new SigningKey(
                        policies.masters().algorithm(),
                        key.id(),
                        ByteString.copyFrom(key.secret().duplicate())))
                .toList();
        long now = Threads.steadyMillis();
        return new Keyring(
                new RollingKey(policies.masters(), earlier, now),
                new RollingKey(policies.nodes(), List.of(), now),
                new RollingKey(policies.containers(), List.of(), now));
    }

    Change.MasterKeys stored() {
        return stored(masters.keys());
    }

    /** A master's token must outlive this manager, so its key waits for the store. */
    void roll(Writer writer) {
        long now = Threads.steadyMillis();
        nodes.roll(now, keys -> {});
        containers.roll(now, keys -> {});
        masters.roll(
                now,
                keys -> Writer.await(writer.submitDurably(Lane.OWN, core -> {
                    core.store(stored(keys));
                    return keys;
                })));
    }

    private static Change.MasterKeys stored(List<SigningKey> keys) {
        return new Change.MasterKeys(keys.stream()
                .map(key -> new Change.MasterKeys.Key(key.id(), key.secret().asReadOnlyByteBuffer()))
                .toList());
    }
}
