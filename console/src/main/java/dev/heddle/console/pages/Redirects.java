package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;

import dev.heddle.api.PageRequest;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.util.List;
import java.util.Map;

/** The addresses that only lead to a page: the search box's, and those of stock's own pages. */
final class Redirects {
    void addTo(Javalin routes) {
        routes.get(
                "/search",
                request -> request.redirect(
                        search(request, Parameters.query(request).text("q", "").strip())));
        addStocksAddresses(routes);
    }

    /** Engines print these, and people have them in their bookmarks. */
    private static void addStocksAddresses(Javalin routes) {
        Map.of(
                        "/cluster",
                        "/",
                        "/ui2",
                        "/",
                        "/cluster/cluster",
                        "/",
                        "/cluster/apps",
                        "/applications",
                        "/cluster/scheduler",
                        "/queues",
                        "/cluster/nodes",
                        "/nodes",
                        "/cluster/nodelabels",
                        "/labels")
                .forEach((stock, own) -> routes.get(stock, request -> request.redirect(own)));
        routes.get(
                "/cluster/apps/{state}",
                request -> request.redirect("/applications?state="
                        + Links.encoded(
                                request.pathParam("state").replaceFirst("^(NEW|NEW_SAVING|SUBMITTED)$", "ACCEPTED"))));
        routes.get(
                "/cluster/nodes/{state}",
                request -> request.redirect("/nodes?state="
                        + Links.encoded(request.pathParam("state")
                                .replace("decommissioning", "draining")
                                .replace("rebooted", "lost"))));
        for (String path : List.of(
                "/cluster/app/{id}",
                "/cluster/appattempt/{id}",
                "/cluster/container/{id}",
                "/node/containerlogs/{id}",
                "/node/containerlogs/{id}/*")) {
            routes.get(path, request -> request.redirect(pageFor(request.pathParam("id"))));
        }
    }

    /** A node or a host is known by being there, since a job's name can look the same. */
    private static String search(Context request, String text) {
        PageRequest atOrAfter = new PageRequest(text.replaceFirst("(:\\d*)\\d$", "$1"), PageRequest.MAX_LIMIT);
        return cluster(request).nodes(atOrAfter).items().stream()
                .filter(node -> node.id().equals(text) || node.host().equals(text))
                .findFirst()
                .map(node -> Links.in(node.cluster(), Links.node(node.id())))
                .orElseGet(() -> pageFor(text));
    }

    /** The page for whatever else a person has typed or pasted. */
    private static String pageFor(String text) {
        if (text.matches("container_(e\\d+_)?\\d+_\\d+_\\d+_\\d+")) {
            return Links.logs(text);
        } else if (text.matches("(application|appattempt|job)_\\d+_\\d+(_\\d+)?")) {
            return Links.application(Links.applicationOf(text));
        }
        return (text.matches("(?s).*(callerContext=|DFSClient_|_\\d{13}_\\d).*")
                        ? "/trace?subject="
                        : "/applications?text=")
                + Links.encoded(text);
    }
}
