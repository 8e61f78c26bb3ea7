package dev.heddle.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Line;
import dev.heddle.api.Management;
import dev.heddle.api.PageRequest;
import dev.heddle.api.relay.Relay;
import dev.heddle.api.relay.RelayClient;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The route by which a router reaches a manager. */
class RelayTest extends ServedCluster {
    private Line line() {
        return new Line(List.of(new ApiClient.Manager(URI.create(onConsole("/")), dataDir)));
    }

    @Test
    void everyCallIsAReadOrAChangeOrIsKeptFromRouters() {
        assertThat(Stream.of(Management.class.getMethods())
                        .map(Method::getName)
                        .filter(call -> Relay.isRead(call) == Relay.isChange(call)))
                .containsExactlyInAnyOrder(
                        "gaps", "newApplication", "accessTokens", "issueAccessToken", "revokeAccessToken");
    }

    @Test
    void answersAndRefusalsArriveAsTheyWere() {
        ApplicationView job = cluster.add("a&b=\"c\" \u00e9", ApplicationView.State.RUNNING, null);
        Management remote = RelayClient.anonymous(line());

        assertThat(remote.applications(ApplicationFilter.LIVE, new PageRequest(null, 5))
                        .items())
                .containsExactly(job);
        assertThat(remote.queues()).isEqualTo(cluster.queues());
        assertThat(remote.gaps()).isEmpty();
        assertThatThrownBy(() -> remote.application("a/../b")).hasMessage("No such application: a/../b");
        assertThatThrownBy(() -> remote.revokeAccessToken("1")).hasMessageContaining("A router does not pass this on");
    }

    @Test
    void theRoutersCredentialsAreShownOnlyForAProvenUser() {
        String id = cluster.add("job", ApplicationView.State.RUNNING, null).id();

        assertThatThrownBy(() -> RelayClient.anonymous(line()).kill(id)).hasMessage("Show the operator.token.");
        assertThatThrownBy(() -> RelayClient.claiming(line(), "ann").kill(id))
                .hasMessageContaining("does not believe user.name");
        assertThat(RelayClient.speakingFor(line(), "ann").kill(id).state()).isEqualTo(ApplicationView.State.KILLED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | cluster      | []                          | 501 | speaks version 2, and this manager only 1
            1 | kill         | ["application_1_0001"]      | 501 | takes no GET of
            1 | getClass     | []                          | 501 | takes no GET of
            1 | accessTokens | [{"limit": 1}]              | 501 | takes no GET of
            1 | node         | [                           | 400 | must be a JSON list
            1 | node         | []                          | 400 | arguments of node
            1 | node         | [null]                      | 400 | arguments of node
            1 | node         | [{}]                        | 400 | arguments of node
            1 | nodes        | [{"limit": 0}]              | 400 | arguments of nodes
            1 | usage        | [null, -1]                  | 400 | arguments of usage
            1 | samples      | [-1]                        | 400 | arguments of samples
            1 | countByState | [[null]]                    | 400 | arguments of countByState
            1 | applications | [{}, {"limit": 1}]          | 400 | arguments of applications
            """)
    void aWrongCallIsRefusedInWords(int version, String call, String arguments, int status, String words)
            throws Exception {
        HttpResponse<String> reply = get(onConsole(
                "/relay/%s?version=%d&arguments=%s".formatted(call, version, URLEncoder.encode(arguments, UTF_8))));

        assertThat(reply.body()).contains(words);
        assertThat(reply.statusCode()).isEqualTo(status);
    }

    @Test
    void aManagerRefusesToBeNarrowedToACluster() throws Exception {
        assertThat(get(onConsole("/api/v1/applications?cluster=west")).body()).contains("no parameter 'cluster' here");
    }
}
