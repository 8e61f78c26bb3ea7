package dev.heddle.acceptance.fuzz;

import static dev.heddle.acceptance.fuzz.Hidden.call;
import static dev.heddle.acceptance.fuzz.Hidden.make;
import static dev.heddle.acceptance.fuzz.Hidden.stub;
import static dev.heddle.acceptance.fuzz.Hidden.type;
import static dev.heddle.acceptance.fuzz.RecordTargets.fields;
import static dev.heddle.acceptance.fuzz.Target.text;

import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.api.ApiException;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Tags;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.history.Position;
import dev.heddle.yarn.loan.LoanAnswer;
import dev.heddle.yarn.loan.LoanCall;
import dev.heddle.yarn.security.Seal;
import dev.heddle.yarn.shell.Farewell;
import dev.heddle.yarn.shell.Ticket;
import dev.heddle.yarn.token.SigningKey;
import dev.heddle.yarn.usage.UsageReply;
import dev.heddle.yarn.usage.UsageReport;
import dev.heddle.yarn.wire.Numbers;
import dev.heddle.yarn.wire.Secrets;
import io.javalin.http.Context;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAccessTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LocalResourceTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LocalResourceVisibilityProto;

/** What comes over the network, handed straight to its parser. */
final class RequestTargets {
    private static final ByteString SECRET = ByteString.copyFromUtf8("secret");
    private static final String TICKET = new Ticket(new UUID(1, 2), "container", "node:1", "ann", "here", Instant.EPOCH)
            .signed(new SigningKey("HmacSHA256", 7, SECRET));

    private RequestTargets() {}

    static List<Target> all() throws IOException {
        return List.of(
                new Target(
                        "launch-context",
                        IllegalArgumentException.class,
                        input -> LaunchRequest.decode(ByteString.copyFrom(input)),
                        List.of(launchContext())),
                Target.of(
                        "tags",
                        RefusedException.class,
                        RequestTargets::tags,
                        "heddle.gang=4,heddle.gang-timeout:60,heddle.gpu-share=0.25",
                        "heddle.hoard=2,heddle.parent=application_17_0001,heddle.job=x,heddle.logs=ship"),
                Target.of(
                        "ids-and-clues",
                        RefusedException.class,
                        input -> ids(text(input)),
                        "container_e03_1700000000000_0001_01_000002",
                        "5-application_17_0001",
                        "exit 3",
                        "mr_attempt_1700000000000_0001_m_000000_0 00-0123456789abcdef0123456789abcdef-0123456789abcdef-01",
                        "ann_20240101120000_01234567-0123-0123-0123-0123456789ab"),
                Target.of(
                        "mount",
                        IOException.class,
                        input -> call("agent.image.Mount", "parse", text(input), false),
                        "/a:/b:rw"),
                new Target(
                        "usage-report",
                        IOException.class,
                        input -> UsageReport.decode(BytesValue.of(ByteString.copyFrom(input))),
                        List.of(fields("0 8041 1 17 1 1 2 0 5 1024 1000 1 900 800 500 1 2 3 4"))),
                new Target(
                        "loan-call",
                        IOException.class,
                        input -> LoanCall.decode(BytesValue.of(ByteString.copyFrom(input))),
                        List.of(numbers(
                                "home 0 1 1 1 17 1 1 ann 1 job q 0 0 0 1 1 0 1024 1000 2 1 host 1 1 2 0 1 SUCCEEDED"))),
                new Target(
                        "loan-answers",
                        IOException.class,
                        input -> LoanAnswer.decode(BytesValue.of(ByteString.copyFrom(input))),
                        List.of(
                                numbers(
                                        "0 9 1024 1000 1 1 n 1 2 r RUNNING note 1024 1000 5 1 1 1 17 1 ann 1 17 1 OPEN 1 why key 0 0 1 1 2 0 done 1 1 3 0 0 0"))),
                new Target(
                        "usage-reply",
                        IOException.class,
                        input -> UsageReply.decode(BytesValue.of(ByteString.copyFrom(input))),
                        List.of(fields("1 17 1 1 2 512 500"))),
                Target.of("ticket", InvalidToken.class, input -> verify(text(input)), TICKET),
                new Target(
                        "signed-ticket",
                        InvalidToken.class,
                        RequestTargets::signAndVerify,
                        List.of(Base64.getUrlDecoder().decode(TICKET.split("\\.")[2]))),
                Target.of(
                        "log-frames",
                        IOException.class,
                        RequestTargets::logFrames,
                        "Container: c on n\nLogType:stdout\nLogLastModifiedTime:x\nLogLength:3\nLogContents:\nab\n\nEnd\n"),
                Target.of(
                        "rest-submission",
                        ApiException.class,
                        input -> call(
                                "yarn.web.Launches",
                                "onWire",
                                call("console.stock.SubmissionRoutes", "launch", body(input))),
                        """
                        {"application-id":"application_17_0001","priority":1,"application-tags":{"tag":["t"]},\
                        "resource":{"memory":512,"vCores":1,"resourceInformations":{"resourceInformation":[{"name":"g","value":1}]}},\
                        "am-container-spec":{"commands":{"command":"true"},"local-resources":{"entry":[{"key":"k",\
                        "value":{"resource":"hdfs://n.invalid:1/f","type":"FILE","visibility":"PUBLIC","size":1}}]}},"log-aggregation-context":{}}""",
                        "<a><application-id>application_17_0001</application-id><unmanaged-AM>true</unmanaged-AM></a>"),
                Target.of(
                        "rest-scheduler-conf",
                        ApiException.class,
                        RequestTargets::schedulerConf,
                        """
                        {"add-queue":[{"queue-name":"root.b","params":{"entry":[{"key":"capacity","value":"5"}]}}],\
                        "remove-queue":"root.a","global-updates":{"entry":{"key":"yarn.scheduler.capacity.x","value":1}}}""",
                        "<s><update-queue><queue-name>root.a</queue-name></update-queue></s>"),
                Target.of(
                        "rest-draft",
                        ApiException.class,
                        input -> call("console.json.ApiRoutes", "draft", request(input)),
                        "{\"kind\":\"FAIR\",\"file\":\"f\",\"text\":\"t\",\"includes\":{\"a\":\"b\"}}"));
    }

    private static byte[] launchContext() throws IOException {
        Credentials credentials = new Credentials();
        credentials.addSecretKey(new Text("key"), new byte[] {1});
        credentials.addToken(
                new Text("token"), new Token<>(new byte[] {2}, new byte[] {3}, new Text("kind"), new Text("service")));
        ContainerLaunchContextProto.Builder context =
                ContainerLaunchContextProto.newBuilder().addCommand("true").setTokens(Secrets.onWire(credentials));
        context.addEnvironmentBuilder().setKey("A").setValue("b");
        context.addApplicationACLsBuilder()
                .setAccessType(ApplicationAccessTypeProto.APPACCESS_VIEW_APP)
                .setAcl("ann");
        context.addLocalResourcesBuilder()
                .setKey("lib/a")
                .getValueBuilder()
                .setType(LocalResourceTypeProto.FILE)
                .setVisibility(LocalResourceVisibilityProto.PUBLIC)
                .getResourceBuilder()
                .setScheme("hdfs")
                .setHost("n.invalid")
                .setPort(1)
                .setFile("/a");
        return context.build().toByteArray();
    }

    private static void tags(byte[] input) {
        List<String> tags = List.of(text(input).split(","));
        Tags.parentIn(tags);
        Tags.shipLogs(tags);
        Tags.read(tags);
    }

    private static void ids(String text) {
        ContainerKey.parse(text).ifPresent(id -> {
            if (!ContainerKey.parse(id.toString()).equals(Optional.of(id))) {
                throw new AssertionError(text + " is written as " + id);
            }
        });
        Position.parse(text);
        new Farewell(1000, text).exitStatus();
        List.of("container", "application", "trace", "hiveQuery")
                .forEach(clue -> call("manager.origin.Clues", clue, text));
    }

    private static void verify(String ticket) throws InvalidToken {
        Ticket.verified(ticket, key -> Optional.of(SECRET));
    }

    private static void signAndVerify(byte[] fields) throws InvalidToken {
        String body = "1.7." + Base64.getUrlEncoder().withoutPadding().encodeToString(fields);
        verify(body + "." + call(new Seal("ticket", "heddle.shell", 1, ""), "signature", SECRET, body));
    }

    private static void logFrames(byte[] input) throws Exception {
        Object body = stub(type("yarn.logs.LogFrames$Body"), method -> null);
        Object listener = stub(type("yarn.logs.LogFrames$Listener"), method -> Optional.of(body));
        ((OutputStream) make("yarn.logs.LogFrames", 100L, listener)).write(input);
    }

    private static void schedulerConf(byte[] input) throws Exception {
        call(
                "console.stock.SchedulerSettings",
                "changed",
                new TreeMap<>(Map.of("yarn.scheduler.capacity.root.queues", "a")),
                body(input));
    }

    private static Object body(byte[] input) {
        return call("console.request.Body", "of", request(input));
    }

    private static Object request(byte[] body) {
        String type = text(body).startsWith("<") ? "application/xml" : "application/json";
        Object servlet = stub(HttpServletRequest.class, contentLength -> (long) body.length);
        return stub(Context.class, method -> switch (method) {
            case "contentType" -> type;
            case "req" -> servlet;
            default -> new ByteArrayInputStream(body);
        });
    }

    private static byte[] numbers(String words) {
        Numbers.Writer out = new Numbers.Writer();
        for (String word : words.split(" ")) {
            if (word.matches("[0-9]+")) {
                out.add(Long.parseLong(word));
            } else {
                out.text(word);
            }
        }
        return out.finish().getValue().toByteArray();
    }
}
