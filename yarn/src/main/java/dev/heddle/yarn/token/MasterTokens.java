package dev.heddle.yarn.token;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.yarn.wire.Ids;
import java.util.function.Predicate;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.AMRMTokenIdentifierProto;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** Signs and checks the tokens with which masters call the manager. Any thread may call it. */
public final class MasterTokens extends SecretManager<AMRMTokenIdentifier> {
    private final RollingKey key;
    private final Predicate<AttemptKey> isLive;

    public MasterTokens(RollingKey key, Predicate<AttemptKey> isLive) {
        this.key = key;
        this.isLive = isLive;
    }

    /** The token with which a caller connected. */
    public static AMRMTokenIdentifier presentedBy(UserGroupInformation caller) throws YarnException {
        for (TokenIdentifier identifier : caller.getTokenIdentifiers()) {
            if (identifier instanceof AMRMTokenIdentifier token) {
                return token;
            }
        }
        throw new YarnException("Only a master may make this call, with the token that it was launched with.");
    }

    public static AttemptKey attemptOf(AMRMTokenIdentifier token) {
        return Ids.attempt(token.getProto().getAppAttemptId());
    }

    /** Its service is empty, so that a master's new token replaces its old one. */
    public TokenProto issue(AttemptKey attempt) {
        SigningKey newest = key.newest();
        return newest.token(
                AMRMTokenIdentifierProto.newBuilder()
                        .setAppAttemptId(Ids.onWire(attempt))
                        .setKeyId(newest.id())
                        .build(),
                AMRMTokenIdentifier.KIND_NAME.toString(),
                "");
    }

    /** Whether the holder should be given a new token, because the key of this one is on its way out. */
    public boolean isStale(AMRMTokenIdentifier token) {
        return token.getKeyId() != key.newest().id();
    }

    @Override
    public byte[] retrievePassword(AMRMTokenIdentifier token) throws InvalidToken {
        AttemptKey attempt = attemptOf(token);
        if (!isLive.test(attempt)) {
            throw new InvalidToken(
                    "The token is for %s, which has ended or is unknown to this manager.".formatted(attempt));
        }
        for (SigningKey candidate : key.keys()) {
            if (candidate.id() == token.getKeyId()) {
                return candidate.sign(token.getBytes());
            }
        }
        throw new InvalidToken(
                "The token of %s is signed with a key that has expired, or is not this manager's.".formatted(attempt));
    }

    @Override
    protected byte[] createPassword(AMRMTokenIdentifier token) {
        return key.newest().sign(token.getBytes());
    }

    @Override
    public AMRMTokenIdentifier createIdentifier() {
        return new AMRMTokenIdentifier();
    }
}
