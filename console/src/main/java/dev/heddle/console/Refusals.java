package dev.heddle.console;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.relay.Relay;
import dev.heddle.console.json.ApiRoutes;
import dev.heddle.console.pages.Pages;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.stock.StockRoutes;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.javalin.router.EndpointNotFound;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers every request that the console has not served.
 *
 * @param peers the consoles of the cluster's other managers
 */
record Refusals(Doorman doorman, List<URI> peers, Optional<SSLContext> tls) {
    /** Operators know the console's log by this name. */
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);

    void addTo(Javalin routes) {
        routes.exception(ApiException.class, this::redirectOrRefuse);
        routes.exception(EndpointNotFound.class, (unknown, request) -> refuseUnknown(request));
        routes.exception(Exception.class, this::fail);
    }

    private void redirectOrRefuse(ApiException refusal, Context request) {
        activePeer(refusal, request)
                .ifPresentOrElse(
                        peer -> request.redirect(
                                peer.getScheme() + "://" + peer.getRawAuthority() + request.path()
                                        + MasterProxy.query(request),
                                HttpStatus.TEMPORARY_REDIRECT),
                        () -> refuse(refusal, request));
    }

    private void refuseUnknown(Context request) {
        String cause = "Heddle does not serve %s %s".formatted(request.method(), request.path());
        refuse(new ApiException(Code.NOT_FOUND, cause), request);
    }

    private void fail(Exception fault, Context request) {
        if (request.res().isCommitted()) {
            LOG.debug("The reply to {} was cut short", request.path(), fault);
            return;
        }
        LOG.error("Failed to serve {} {}", request.method(), request.path(), fault);
        refuse(new ApiException(Code.INTERNAL, "The server failed to serve this. Its log has the cause."), request);
    }

    /** Callers of {@code /api} are left to try the other managers themselves, since each has a token of its own. */
    private Optional<URI> activePeer(ApiException refusal, Context request) {
        return refusal.code() == Code.STANDBY && !isJson(request)
                ? peers.stream().filter(peer -> ApiClient.isActive(peer, tls)).findFirst()
                : Optional.empty();
    }

    /** Words a refusal in the form that the route's callers read. */
    private void refuse(ApiException refusal, Context request) {
        doorman.setStatus(request, refusal);
        if (isJson(request)) {
            ApiRoutes.reply(request, refusal.body());
        } else if (request.path().startsWith("/ws/")) {
            StockRoutes.refuse(request, refusal);
        } else {
            Pages.refuse(request, refusal);
        }
    }

    private static boolean isJson(Context request) {
        return request.path().startsWith("/api/") || request.path().startsWith(Relay.PATH);
    }
}
