package dev.heddle.yarn.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cluster.id.ContainerKey;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;

/** A job's tokens and keys, as launch contexts carry them. */
public final class Secrets {
    /** The entry of a container's credentials that holds its own id. */
    public static final String CONTAINER_SECRET = "heddle.container";

    private Secrets() {}

    public static Credentials read(ContainerLaunchContextProto launch) throws IOException {
        return read(launch.getTokens());
    }

    /** From Hadoop's storage format, or from no bytes. */
    public static Credentials read(ByteString tokens) throws IOException {
        Credentials credentials = new Credentials();
        if (!tokens.isEmpty()) {
            TokenLengths.checkCredentials(tokens);
            credentials.readTokenStorageStream(new DataInputStream(tokens.newInput()));
        }
        return credentials;
    }

    public static ByteString onWire(Credentials credentials) throws IOException {
        ByteString.Output bytes = ByteString.newOutput();
        credentials.writeTokenStorageToStream(new DataOutputStream(bytes));
        return bytes.toByteString();
    }

    /** The container whose credentials a submission carries. Engines' clients pass on whatever theirs hold. */
    public static Optional<ContainerKey> submittingContainer(ContainerLaunchContextProto launch) {
        try {
            return Optional.ofNullable(read(launch).getSecretKey(new Text(CONTAINER_SECRET)))
                    .flatMap(id -> ContainerKey.parse(new String(id, UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException("Submissions.launchPart refuses these", e);
        }
    }
}
