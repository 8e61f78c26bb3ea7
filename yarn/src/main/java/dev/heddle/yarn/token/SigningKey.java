package dev.heddle.yarn.token;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.UnsafeByteOperations;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.MasterKeyProto;

/** One secret key. Any thread may sign: each keys a MAC of its own once, since keying costs more than signing. */
public final class SigningKey {
    private final int id;
    private final ByteString secret;
    private final ThreadLocal<Mac> mac;

    public SigningKey(String algorithm, int id, ByteString secret) {
        this.id = id;
        this.secret = secret;
        this.mac = ThreadLocal.withInitial(() -> keyed(algorithm, secret));
    }

    static Mac keyed(String algorithm, ByteString secret) {
        try {
            Mac mac = Mac.getInstance(algorithm);
            mac.init(new SecretKeySpec(secret.toByteArray(), algorithm));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("cannot sign with " + algorithm, e);
        }
    }

    public int id() {
        return id;
    }

    public ByteString secret() {
        return secret;
    }

    /** The key as it is handed to agents. */
    public MasterKeyProto onWire() {
        return MasterKeyProto.newBuilder().setKeyId(id).setBytes(secret).build();
    }

    byte[] sign(byte[] identifier) {
        return mac.get().doFinal(identifier);
    }

    TokenProto token(Message identifier, String kind, String service) {
        byte[] bytes = identifier.toByteArray();
        return TokenProto.newBuilder()
                .setIdentifier(UnsafeByteOperations.unsafeWrap(bytes))
                .setPassword(UnsafeByteOperations.unsafeWrap(sign(bytes)))
                .setKind(kind)
                .setService(service)
                .build();
    }
}
