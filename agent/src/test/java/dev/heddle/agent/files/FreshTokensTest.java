package dev.heddle.agent.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.junit.jupiter.api.Test;

class FreshTokensTest {
    private static final ApplicationId FIRST = ApplicationId.newInstance(1, 1);
    private static final ApplicationId SECOND = ApplicationId.newInstance(1, 2);

    private final FreshTokens fresh = new FreshTokens();

    @Test
    void aFreshTokenReplacesTheOneForItsServiceUnderAnyAlias() throws IOException {
        ByteString own = tokens(1, "hdfs", "hive");
        fresh.replace(Map.of(FIRST, tokens(2, "hdfs")), application -> true);

        assertThat(names(fresh.over(FIRST, own))).containsExactlyInAnyOrder("hdfs 2", "hive 1");
        assertThat(fresh.over(SECOND, own)).isEqualTo(own);
    }

    @Test
    void tokensThatTheManagerHasForgottenStayWhileTheirApplicationIsHere() throws IOException {
        fresh.replace(Map.of(FIRST, tokens(2, "hdfs"), SECOND, tokens(2, "hdfs")), application -> true);
        fresh.replace(Map.of(), FIRST::equals);

        assertThat(names(fresh.over(FIRST, ByteString.EMPTY))).containsExactly("hdfs 2");
        assertThat(names(fresh.over(SECOND, ByteString.EMPTY))).isEmpty();
    }

    private static ByteString tokens(int number, String... services) throws IOException {
        Credentials credentials = new Credentials();
        for (String service : services) {
            credentials.addToken(
                    new Text(service + number),
                    new Token<>(new byte[] {(byte) number}, new byte[1], new Text("kind"), new Text(service)));
        }
        return Secrets.onWire(credentials);
    }

    private static List<String> names(ByteString tokens) throws IOException {
        return Secrets.read(tokens).getAllTokens().stream()
                .map(token -> token.getService() + " " + token.getIdentifier()[0])
                .toList();
    }
}
