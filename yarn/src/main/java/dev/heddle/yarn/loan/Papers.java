package dev.heddle.yarn.loan;

import dev.heddle.cluster.loan.Lent;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.NMTokenProto;

/** A borrowed container as its lender wrote it for the master, and the token for its node. The home passes both on as they are. */
public record Papers(ContainerProto container, NMTokenProto nodeToken) {
    public static Papers of(Lent lent) {
        try {
            return read(ByteString.copyFrom(lent.papers(), StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
            throw new IllegalStateException("papers were read when they came, and now cannot be", e);
        }
    }

    public ByteString encode() {
        return AllocateResponseProto.newBuilder()
                .addAllocatedContainers(container)
                .addNmTokens(nodeToken)
                .build()
                .toByteString();
    }

    /** In the form in which the core holds them: a character for each byte. */
    static String carry(ByteString bytes) throws IOException {
        read(bytes);
        return bytes.toString(StandardCharsets.ISO_8859_1);
    }

    private static Papers read(ByteString bytes) throws IOException {
        AllocateResponseProto both = AllocateResponseProto.parseFrom(bytes);
        if (both.getAllocatedContainersCount() != 1 || both.getNmTokensCount() != 1) {
            throw new IOException("a container comes without its tokens");
        }
        return new Papers(both.getAllocatedContainers(0), both.getNmTokens(0));
    }
}
