package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.FleetView;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.List;

/** The fleet's targets. Hooks' output is for administrators, so the page fetches its content once the browser has signed in. */
public final class FleetPages {
    /** The chosen target's hosts and history are shown too. */
    public record Targets(List<FleetView.Target> all, String chosen) {}

    void addTo(Javalin routes) {
        routes.get("/fleet", request -> Pages.render(request, "fleet", chosen(request)));
        routes.get(
                "/fleet/targets",
                request -> Pages.render(
                        request,
                        "fleetTargets",
                        new Targets(cluster(request).fleet().targets(), chosen(request))));
    }

    private static String chosen(Context request) {
        return Parameters.query(request).only(List.of("target")).text("target", "");
    }
}
