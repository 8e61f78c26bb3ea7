package dev.heddle.agent.protocol;

import dev.heddle.agent.container.Grant;
import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;

/**
 * The manager's signing keys, and the check of the two tokens that they sign: the node token, which opens a connection, and
 * the container token, which starts one container. Any thread may call it.
 */
public final class Keys extends SecretManager<NMTokenIdentifier> {
    private static final String RECORD = "keys";

    private record Key(int id, ByteString secret) {
        static Key from(MasterKey wire) {
            return new Key(wire.getKeyId(), ByteString.copyFrom(wire.getBytes().duplicate()));
        }

        static Key from(Fields fields) {
            return new Key(fields.integer("id"), fields.bytes("secret"));
        }

        MasterKey toWire() {
            MasterKey wire = Records.newRecord(MasterKey.class);
            wire.setKeyId(id);
            wire.setBytes(ByteBuffer.wrap(secret.toByteArray()));
            return wire;
        }

        Fields toFields() {
            return new Fields().with("id", id).with("secret", secret);
        }

        byte[] sign(byte[] identifier) {
            return createPassword(identifier, createSecretKey(secret.toByteArray()));
        }

        @Override
        public String toString() {
            return "key " + id;
        }
    }

    private final Shelf shelf;
    private final Registration registration;
    private final Supplier<NodeId> node;

    /** The newest key, and the one before it, which the manager goes on signing with for a while. */
    private final List<Key> containerKeys = new ArrayList<>();

    private final List<Key> nodeKeys = new ArrayList<>();

    /** A master that runs for days must still be able to stop its containers with the token that started them. */
    private final Map<ApplicationAttemptId, Key> pinned = new HashMap<>();

    public Keys(Shelf shelf, Registration registration, Supplier<NodeId> node) {
        this.shelf = shelf;
        this.registration = registration;
        this.node = node;
        shelf.read(RECORD, this::load);
    }

    /** Takes up whichever keys a reply carried. */
    synchronized void accept(@Nullable MasterKey containerKey, @Nullable MasterKey nodeKey) {
        boolean containerKeyIsNew = roll(containerKeys, containerKey);
        boolean nodeKeyIsNew = roll(nodeKeys, nodeKey);
        if (containerKeyIsNew || nodeKeyIsNew) {
            store();
        }
    }

    private static boolean roll(List<Key> keys, @Nullable MasterKey offered) {
        if (offered == null || keys.indexOf(Key.from(offered)) == 0) {
            return false;
        }
        keys.add(0, Key.from(offered));
        keys.subList(Math.min(2, keys.size()), keys.size()).clear();
        return true;
    }

    synchronized MasterKey newestContainerKey() {
        return containerKeys.get(0).toWire();
    }

    synchronized MasterKey newestNodeKey() {
        return nodeKeys.get(0).toWire();
    }

    synchronized void pin(NMTokenIdentifier caller) {
        Optional<Key> key = nodeKey(caller);
        if (key.isPresent() && !key.get().equals(pinned.put(caller.getApplicationAttemptId(), key.get()))) {
            store();
        }
    }

    public synchronized void unpin(Predicate<ApplicationId> ended) {
        if (pinned.keySet().removeIf(attempt -> ended.test(attempt.getApplicationId()))) {
            store();
        }
    }

    /** Hadoop's server calls this when a connection opens, and compares the answer with the caller's password. */
    @Override
    public byte[] retrievePassword(NMTokenIdentifier token) throws InvalidToken {
        if (!node.get().equals(token.getNodeId())) {
            throw new InvalidToken("The node token of %s is for %s, and this node is %s."
                    .formatted(token.getApplicationAttemptId(), token.getNodeId(), node.get()));
        }
        return find(() -> nodeKey(token))
                .orElseThrow(() -> new InvalidToken(unknownKey("node token of " + token.getApplicationAttemptId())))
                .sign(token.getBytes());
    }

    /** The grant in a container token, if the manager signed it for this node. */
    Grant verify(@Nullable Token token) throws InvalidToken {
        if (token == null || token.getIdentifier() == null || token.getPassword() == null) {
            throw new InvalidToken("The request carries no container token.");
        }
        ByteString identifier = ByteString.copyFrom(token.getIdentifier().duplicate());
        Grant grant;
        try {
            grant = Grant.decode(identifier);
        } catch (IOException | IllegalArgumentException e) {
            throw new InvalidToken("The container token is malformed: " + e.getMessage());
        }
        Key key = find(() -> containerKey(grant.token().getMasterKeyId()))
                .orElseThrow(() -> new InvalidToken(unknownKey("token of " + grant.id())));
        byte[] password = ByteString.copyFrom(token.getPassword().duplicate()).toByteArray();
        if (!MessageDigest.isEqual(key.sign(identifier.toByteArray()), password)) {
            throw new InvalidToken("The token of %s was not signed by the manager.".formatted(grant.id()));
        }
        if (!node.get().toString().equals(grant.token().getNmHostAddress())) {
            throw new InvalidToken("The token of %s is for %s, and this node is %s."
                    .formatted(grant.id(), grant.token().getNmHostAddress(), node.get()));
        }
        return grant;
    }

    /** A key that signs container tokens, and shells' tickets. */
    public Optional<ByteString> containerSecret(int id) {
        return find(() -> containerKey(id)).map(Key::secret);
    }

    private Optional<Key> find(Supplier<Optional<Key>> lookUp) {
        return lookUp.get().or(() -> registration.awaitManager().isPresent() ? lookUp.get() : Optional.empty());
    }

    private synchronized Optional<Key> containerKey(int id) {
        return containerKeys.stream().filter(key -> key.id() == id).findFirst();
    }

    private synchronized Optional<Key> nodeKey(NMTokenIdentifier token) {
        return Stream.concat(nodeKeys.stream(), Stream.ofNullable(pinned.get(token.getApplicationAttemptId())))
                .filter(key -> key.id() == token.getKeyId())
                .findFirst();
    }

    private static String unknownKey(String token) {
        return "The " + token
                + " is signed with a key that this node does not have: it is too old, or is not the manager's.";
    }

    @Override
    protected byte[] createPassword(NMTokenIdentifier token) {
        throw new UnsupportedOperationException("only the manager signs tokens");
    }

    @Override
    public NMTokenIdentifier createIdentifier() {
        return new NMTokenIdentifier();
    }

    private void store() {
        Fields fields = new Fields();
        for (int i = 0; i < containerKeys.size(); i++) {
            fields.with("container." + i, containerKeys.get(i).toFields());
        }
        for (int i = 0; i < nodeKeys.size(); i++) {
            fields.with("node." + i, nodeKeys.get(i).toFields());
        }
        pinned.forEach((attempt, key) -> fields.with("pinned." + attempt, key.toFields()));
        shelf.tryPut(RECORD, fields);
    }

    private Keys load(Fields fields) {
        fields.group("container").groups().values().forEach(key -> containerKeys.add(Key.from(key)));
        fields.group("node").groups().values().forEach(key -> nodeKeys.add(Key.from(key)));
        fields.group("pinned")
                .groups()
                .forEach((attempt, key) -> pinned.put(ApplicationAttemptId.fromString(attempt), Key.from(key)));
        return this;
    }
}
