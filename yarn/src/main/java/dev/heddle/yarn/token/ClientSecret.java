package dev.heddle.yarn.token;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.yarn.wire.Ids;
import java.security.SecureRandom;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ClientToAMTokenIdentifierProto;
import org.apache.hadoop.yarn.security.client.ClientToAMTokenIdentifier;

/**
 * One application's secret behind the tokens with which clients call its masters. Each attempt's key is derived from it,
 * so an attempt stores nothing, and its master learns nothing of the next one's.
 */
public record ClientSecret(String algorithm, ByteString secret) {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int BYTES = 32;

    public static ClientSecret generate(String algorithm) {
        byte[] secret = new byte[BYTES];
        RANDOM.nextBytes(secret);
        return new ClientSecret(algorithm, ByteString.copyFrom(secret));
    }

    /** What the attempt's master checks tokens with. */
    public ByteString keyOf(AttemptKey attempt) {
        return sign(secret, ByteString.copyFromUtf8(attempt.toString()));
    }

    /** Its service is empty, for the client to fill with the master's address. */
    public TokenProto issue(AttemptKey attempt, String user) {
        ByteString identifier = ClientToAMTokenIdentifierProto.newBuilder()
                .setAppAttemptId(Ids.onWire(attempt))
                .setClientName(user)
                .build()
                .toByteString();
        return TokenProto.newBuilder()
                .setIdentifier(identifier)
                .setPassword(sign(keyOf(attempt), identifier))
                .setKind(ClientToAMTokenIdentifier.KIND_NAME.toString())
                .setService("")
                .build();
    }

    private ByteString sign(ByteString key, ByteString text) {
        return ByteString.copyFrom(SigningKey.keyed(algorithm, key).doFinal(text.toByteArray()));
    }

    @Override
    public String toString() {
        return "a client secret for " + algorithm;
    }
}
