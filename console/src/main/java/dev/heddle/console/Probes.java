package dev.heddle.console;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.ApiException;
import dev.heddle.console.request.Doorman;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Optional;

/** The routes for machines that watch the manager: health, readiness and Prometheus's metrics. */
final class Probes {
    void addTo(Javalin routes) {
        routes.get("/health", request -> request.result("ok\n"));
        routes.get("/ready", request -> {
            Optional<String> trouble = isRouter(request) ? Optional.empty() : trouble(request);
            request.status(trouble.isEmpty() ? 200 : 503).result(trouble.orElse("ready") + "\n");
        });
        // Hadoop's own route for load balancers, with its status for a standby.
        routes.get("/isActive", request -> {
            try {
                if (!isRouter(request)) {
                    cluster(request).queuesVersion();
                }
                request.result("active\n");
            } catch (ApiException inactive) {
                request.status(HttpStatus.METHOD_NOT_ALLOWED).result("not active\n");
            }
        });
        routes.get("/metrics", Metrics::serve);
    }

    /** Every router serves, whatever its clusters do. */
    private static boolean isRouter(Context request) {
        return Doorman.clusters(request).isPresent();
    }

    private static Optional<String> trouble(Context request) {
        try {
            return Optional.ofNullable(cluster(request).vitals().storeTrouble());
        } catch (ApiException inactive) {
            return Optional.of(inactive.body().message());
        }
    }
}
