package dev.heddle.console.request;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApiException.Code;
import dev.heddle.api.OperatorToken;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.util.Set;

/**
 * Refuses any request but a read unless it carries the operator's token. It sees every route, present or future. The token is never
 * a cookie, which a browser would also send to users' servers on this host's other ports.
 */
public record ChangeGuard(OperatorToken token) implements Handler {
    private static final Set<HandlerType> READS = Set.of(HandlerType.GET, HandlerType.HEAD, HandlerType.OPTIONS);

    @Override
    public void handle(Context request) {
        if (!READS.contains(request.method())) {
            requireOperator(request);
        }
    }

    /** Also for the few reads that are only for operators. */
    public void requireOperator(Context request) {
        // Masters' pages are users' content, and a browser shows them from another port of this very host.
        String origin = request.header("Origin");
        if (origin != null && !origin.equalsIgnoreCase(request.scheme() + "://" + request.host())) {
            throw new ApiException(Code.FORBIDDEN, "A page from another origin may change nothing here.");
        }
        if (!token.isPresentedBy(request.header("Authorization"))) {
            request.header("WWW-Authenticate", "Bearer");
            throw new ApiException(
                    Code.UNAUTHORIZED,
                    "A change needs the token that this manager wrote to operator.token in its data folder when it started.");
        }
    }
}
