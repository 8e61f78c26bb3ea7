package dev.heddle.fleet.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** AWS's query protocol on loopback: a form comes in, and XML goes out. */
final class QueryServer implements AutoCloseable {
    record Call(Map<String, String> form, String body, String authorization) {
        String action() {
            return form.get("Action");
        }

        String get(String name) {
            return requireNonNull(form.get(name), name);
        }
    }

    record Reply(int status, String xml) {
        static Reply of(Call call, String result) {
            return new Reply(
                    200, "<%1$sResponse><%1$sResult>%2$s</%1$sResult></%1$sResponse>".formatted(call.action(), result));
        }

        static Reply refusal(String code, String message) {
            return new Reply(
                    400,
                    "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>"
                            .formatted(code, message));
        }
    }

    interface Service {
        Reply answer(Call call) throws Exception;
    }

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    QueryServer(Service service) throws IOException {
        server.createContext("/", exchange -> serve(service, exchange));
        server.start();
    }

    /** Settings for this endpoint, and these further keys and texts. */
    static Values values(int port, String... more) {
        SortedMap<String, Value> all = new TreeMap<>();
        all.put("fleet.aws.region", new Value("us-east-1", "values.yaml", 1));
        all.put("fleet.aws.endpoint", new Value("http://127.0.0.1:" + port, "values.yaml", 2));
        for (int i = 0; i < more.length; i += 2) {
            all.put(more[i], new Value(more[i + 1], "values.yaml", 3));
        }
        return new Values(all);
    }

    /** With a region and credentials given, the SDK has nothing to look up in an instance's metadata. */
    static Account account(Values values) {
        System.setProperty("aws.disableEc2Metadata", "true");
        return Account.read(values, StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")));
    }

    AwsProvider provider(String group) {
        return provider(group, null);
    }

    AwsProvider provider(String group, CodeDeploy deployer) {
        Values values = values(server.getAddress().getPort(), "fleet.aws.group", group);
        return new AwsProvider(account(values), Target.parse("east/prod/web/one"), values, deployer);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private static void serve(Service service, HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Map<String, String> form = Stream.of(body.split("&"))
                .map(pair -> pair.split("=", 2))
                .collect(toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
        Reply reply;
        try {
            reply = service.answer(
                    new Call(form, body, exchange.getRequestHeaders().getFirst("Authorization")));
        } catch (Exception e) {
            reply = Reply.refusal("StubFailure", e.toString());
        }
        byte[] xml = reply.xml().getBytes(UTF_8);
        exchange.sendResponseHeaders(reply.status(), xml.length);
        exchange.getResponseBody().write(xml);
        exchange.close();
    }
}
