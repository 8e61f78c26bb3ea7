package dev.heddle.console.stock;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.Launch;
import dev.heddle.console.request.Body;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.util.Objects;

/** Submitting over HTTP. A caller with the operator's token may name any user in {@code user.name}. */
final class SubmissionRoutes {
    void addTo(Javalin routes) {
        routes.post(StockRoutes.ROOT + "/apps/new-application", request -> {
            Launch.Offer offer = cluster(request).newApplication();
            Doc.of("application-id", offer.id())
                    .with(
                            "maximum-resource-capability",
                            Amounts.forRequest(request).of(offer.largestContainer()))
                    .sendBare(request, "NewApplication");
        });
        routes.post(StockRoutes.ROOT + "/apps", this::submit);
    }

    private void submit(Context request) throws IOException {
        Launch launch = launch(Body.of(request));
        cluster(request)
                .submit(
                        launch,
                        Parameters.query(request).text("user.name"),
                        Objects.toString(request.header("traceparent"), ""));
        request.status(HttpStatus.ACCEPTED)
                .header("Location", request.url().replaceFirst("/$", "") + "/" + launch.id());
    }

    private static Launch launch(Body body) {
        Parameters values = body.values();
        Body master = body.at("am-container-spec");
        Body credentials = master.at("credentials");
        if (values.text("reservation-id") != null) {
            throw Parameters.wrong(
                    "Heddle does not support YARN's reservation system. Submit without a reservation-id.");
        }
        if (!values.flag("unmanaged-AM")
                && (!body.has("resource")
                        || master.at("commands").list("command").isEmpty())) {
            throw Parameters.wrong(
                    "A managed master needs a resource, and a command under commands in its am-container-spec.");
        }
        return new Launch(
                values.required("application-id"),
                values.text("application-name", "N/A"),
                values.text("application-type", "YARN"),
                body.text("queue"),
                values.number("priority", Integer.MIN_VALUE, Integer.MAX_VALUE)
                        .map(Long::intValue)
                        .orElse(null),
                body.at("application-tags").texts("tag"),
                values.flag("unmanaged-AM"),
                values.number("max-app-attempts", Integer.MIN_VALUE, Integer.MAX_VALUE)
                        .orElse(1L)
                        .intValue(),
                values.flag("keep-containers-across-application-attempts"),
                values.number("attempt-failures-validity-interval", -1, Long.MAX_VALUE)
                        .orElse(-1L),
                values.text("app-node-label-expression"),
                values.text("am-container-node-label-expression"),
                Amounts.read(body.at("resource")),
                master.at("commands").texts("command"),
                master.entries("environment", Body::text),
                master.entries("local-resources", SubmissionRoutes::file),
                master.entries("service-data", Body::text),
                credentials.entries("tokens", Body::text),
                credentials.entries("secrets", Body::text),
                master.entries("application-acls", Body::text),
                body.has("log-aggregation-context") ? logs(body.at("log-aggregation-context")) : null);
    }

    private static Launch.File file(Body file) {
        Parameters values = file.values();
        return new Launch.File(
                values.required("resource"),
                values.required("type"),
                values.required("visibility"),
                values.number("size", -1, Long.MAX_VALUE).orElse(0L),
                values.number("timestamp", -1, Long.MAX_VALUE).orElse(0L),
                file.text("pattern"));
    }

    private static Launch.Logs logs(Body logs) {
        return new Launch.Logs(
                logs.text("log-include-pattern"),
                logs.text("log-exclude-pattern"),
                logs.text("rolled-log-include-pattern"),
                logs.text("rolled-log-exclude-pattern"),
                logs.text("log-aggregation-policy-class-name"),
                logs.text("log-aggregation-policy-parameters"));
    }
}
