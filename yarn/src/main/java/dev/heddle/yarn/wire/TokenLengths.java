package dev.heddle.yarn.wire;

import java.io.DataInputStream;
import java.io.IOException;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * Checks the lengths in a caller's tokens before Hadoop reads them. Hadoop allocates whatever length the bytes claim, and a
 * daemon stops at its first OutOfMemoryError, caught or not.
 */
public final class TokenLengths {
    private static final int MAGIC_BYTES = 4;
    private static final int WRITABLE_FORMAT = 0;

    /** Identifier, password, kind and service. */
    private static final int FIELDS_OF_TOKEN = 4;

    private TokenLengths() {}

    /** For Hadoop's storage format. Its other variant is protobuf, which makes this check itself. */
    public static void checkCredentials(ByteString credentials) throws IOException {
        DataInputStream in = new DataInputStream(credentials.newInput());
        in.skipNBytes(MAGIC_BYTES);
        if (in.readByte() == WRITABLE_FORMAT) {
            // Each token and each secret key comes after its alias.
            skipFields(in, WritableUtils.readVInt(in) * (1L + FIELDS_OF_TOKEN));
            skipFields(in, WritableUtils.readVInt(in) * 2L);
        }
    }

    public static void checkToken(ByteString token) throws IOException {
        skipFields(new DataInputStream(token.newInput()), FIELDS_OF_TOKEN);
    }

    private static void skipFields(DataInputStream in, long count) throws IOException {
        for (long field = 0; field < count; field++) {
            int length = WritableUtils.readVInt(in);
            if (length < 0 || length > in.available()) {
                throw new IOException("a token claims an impossible length");
            }
            in.skipNBytes(length);
        }
    }
}
