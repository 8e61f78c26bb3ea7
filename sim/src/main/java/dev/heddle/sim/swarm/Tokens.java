package dev.heddle.sim.swarm;

import dev.heddle.sim.SimulationException;
import dev.heddle.sim.rpc.Decoder;
import dev.heddle.sim.swarm.Violation.Rule;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ContainerTokenIdentifierProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.NMTokenIdentifierProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.MasterKeyProto;

/** Checks each token as the node that it names would, with the keys that the manager has given to nodes. */
final class Tokens {
    /** A key, and the manager's run in which it was issued. */
    private record Key(Mac mac, long managerId) {}

    private final String algorithm;
    private final Audit audit;
    private final Map<Integer, Key> containerKeys = new HashMap<>();
    private final Map<Integer, Key> nodeKeys = new HashMap<>();

    Tokens(String algorithm, Audit audit) {
        this.algorithm = algorithm;
        this.audit = audit;
    }

    void learn(MasterKeyProto containerKey, MasterKeyProto nodeKey, long managerId) {
        containerKeys.computeIfAbsent(containerKey.getKeyId(), id -> new Key(mac(containerKey), managerId));
        nodeKeys.computeIfAbsent(nodeKey.getKeyId(), id -> new Key(mac(nodeKey), managerId));
    }

    void checkContainerToken(Decoder token, FakeContainer container, Decoder nodeId) {
        Decoder claims = token.content(TokenProto.IDENTIFIER_FIELD_NUMBER);
        if (!Ids.same(claims.content(ContainerTokenIdentifierProto.CONTAINERID_FIELD_NUMBER), container.id)) {
            invalid(container, "names another container");
        } else if (!Ids.isAddressOf(claims.content(ContainerTokenIdentifierProto.NMHOSTADDR_FIELD_NUMBER), nodeId)) {
            invalid(container, "names another node");
        } else if (container.size.or(claims.content(ContainerTokenIdentifierProto.RESOURCE_FIELD_NUMBER))
                != container.size) {
            invalid(container, "states another size");
        } else if (claims.number(ContainerTokenIdentifierProto.EXPIRYTIMESTAMP_FIELD_NUMBER, 0)
                < System.currentTimeMillis()) {
            invalid(container, "has expired");
        } else if (!isContainerTokenSigned(token)) {
            recheck(
                    token,
                    this::isContainerTokenSigned,
                    () -> invalid(container, "is not signed by this run of the manager"));
        }
    }

    void checkNodeToken(Decoder token, byte[] attempt, Decoder nodeId) {
        Decoder claims = token.content(TokenProto.IDENTIFIER_FIELD_NUMBER);
        if (!claims.content(NMTokenIdentifierProto.APPATTEMPTID_FIELD_NUMBER).matches(attempt)
                || Hosts.numberOf(claims.content(NMTokenIdentifierProto.NODEID_FIELD_NUMBER))
                        != Hosts.numberOf(nodeId)) {
            audit.broken(Rule.INVALID_TOKEN, "a node token names another attempt or node than the one that it is for");
        } else if (!isNodeTokenSigned(token)) {
            recheck(
                    token,
                    this::isNodeTokenSigned,
                    () -> audit.broken(Rule.INVALID_TOKEN, "a node token is not signed with a key that nodes have"));
        }
    }

    /** A token can overtake the reply that brings its key to a node. */
    private void recheck(Decoder token, Predicate<Decoder> isSigned, Runnable complain) {
        byte[] kept = token.copy();
        audit.doubt(() -> {
            if (!isSigned.test(new Decoder(kept))) {
                complain.run();
            }
        });
    }

    private boolean isContainerTokenSigned(Decoder token) {
        Decoder claims = token.content(TokenProto.IDENTIFIER_FIELD_NUMBER);
        Key key = containerKeys.get((int) claims.number(ContainerTokenIdentifierProto.MASTERKEYID_FIELD_NUMBER, -1));
        return key != null
                && key.managerId() == claims.number(ContainerTokenIdentifierProto.RMIDENTIFIER_FIELD_NUMBER, 0)
                && token.content(TokenProto.PASSWORD_FIELD_NUMBER).matches(claims.signedWith(key.mac()));
    }

    private boolean isNodeTokenSigned(Decoder token) {
        Decoder claims = token.content(TokenProto.IDENTIFIER_FIELD_NUMBER);
        Key key = nodeKeys.get((int) claims.number(NMTokenIdentifierProto.KEYID_FIELD_NUMBER, -1));
        return key != null && token.content(TokenProto.PASSWORD_FIELD_NUMBER).matches(claims.signedWith(key.mac()));
    }

    private void invalid(FakeContainer container, String fault) {
        audit.broken(Rule.INVALID_TOKEN, "the token of %s %s".formatted(Ids.describe(container.id), fault));
    }

    private Mac mac(MasterKeyProto key) {
        try {
            Mac mac = Mac.getInstance(algorithm);
            mac.init(new SecretKeySpec(key.getBytes().toByteArray(), algorithm));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new SimulationException(
                    "Tokens cannot be checked with %s: %s".formatted(algorithm, e.getMessage()), e);
        }
    }
}
