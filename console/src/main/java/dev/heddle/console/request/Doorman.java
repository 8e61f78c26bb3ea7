package dev.heddle.console.request;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.heddle.api.ApiException;
import dev.heddle.api.Gap;
import dev.heddle.api.Gate;
import dev.heddle.api.Management;
import dev.heddle.api.ManyClusters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Brings every request, to any route present or future, before the {@link Gate}. A route has no other way to the cluster than {@link #cluster}. */
public record Doorman(Gate gate) {
    private static final String VISIT = "visit";
    private static final String NARROWED = "narrowed";
    private static final Set<HandlerType> READS = Set.of(HandlerType.GET, HandlerType.HEAD, HandlerType.OPTIONS);
    private static final Set<String> OF_A_STANDBY = Set.of("/metrics", "/ws/v1/cluster", "/ws/v1/cluster/info");
    private static final Pattern PUBLIC = Pattern.compile("/(health|ready|isActive|favicon\\.ico|assets/[\\w.-]+)");

    /** A token that is pasted where its id belongs must not reach the audit log. */
    private static final Pattern SECRET = Pattern.compile("\\p{XDigit}{32,}");

    public void addTo(Javalin routes) {
        routes.before(this::admit);
        routes.after(request -> {
            Gate.Visit visit = request.attribute(VISIT);
            if (visit != null) {
                visit.close();
            }
        });
    }

    /** The cluster as the sender of this request may see and change it. */
    public static Management cluster(Context request) {
        Management all = visit(request).cluster();
        return all instanceof ManyClusters many && chosen(request).isPresent()
                ? requireNonNull(request.attributeOrCompute(
                        NARROWED, same -> many.only(chosen(request).orElseThrow())))
                : all;
    }

    /** At a router, all its clusters, whichever the request names. Empty too for a request that was not let in. */
    public static Optional<ManyClusters> clusters(Context request) {
        Gate.Visit visit = request.attribute(VISIT);
        return visit != null && visit.cluster() instanceof ManyClusters many ? Optional.of(many) : Optional.empty();
    }

    public static Optional<String> chosen(Context request) {
        return Optional.ofNullable(request.queryParam(Parameters.CLUSTER)).filter(name -> !name.isBlank());
    }

    /** Names in the reply's header the clusters that it lacks, and returns them for its body. */
    public static List<Gap> declareGaps(Context request) {
        List<Gap> gaps = clusters(request).map(ManyClusters::gaps).orElse(List.of());
        if (!gaps.isEmpty()) {
            request.header(Gap.HEADER, gaps.stream().map(Gap::cluster).collect(joining(",")));
        }
        return gaps;
    }

    public static Gate.Visit visit(Context request) {
        return requireNonNull(request.attribute(VISIT));
    }

    /** Sets the status of a refusal, and with 401 says how to sign in. */
    public void setStatus(Context request, ApiException refusal) {
        request.status(refusal.code().status());
        if (refusal.code() == ApiException.Code.UNAUTHORIZED) {
            request.header("WWW-Authenticate", gate.challenge());
        }
    }

    private void admit(Context request) {
        Gate.Intent intent = !READS.contains(request.method())
                ? Gate.Intent.CHANGE
                : PUBLIC.matcher(request.path()).matches() ? Gate.Intent.PUBLIC : Gate.Intent.READ;
        Gate.Knock knock = new Gate.Knock(
                intent,
                request.method() + " " + SECRET.matcher(request.path()).replaceAll("..."),
                request::header,
                request::queryParam,
                request.ip().replaceAll("[\\[\\]]", ""));
        if (intent == Gate.Intent.CHANGE && isFromAnotherOrigin(request)) {
            String cause = "A page from another origin may change nothing here.";
            gate.turnedAway(knock, cause);
            throw new ApiException(ApiException.Code.FORBIDDEN, cause);
        }
        Gate.Visit visit = enter(knock, request.path());
        request.attribute(VISIT, visit);
        visit.replyHeaders().forEach(request::header);
        // YARN's routes pass over what they do not know, and a master's page has parameters of its own.
        if (chosen(request).isPresent()
                && clusters(request).isEmpty()
                && !request.path().matches("/(ws|proxy)/.*")) {
            throw Parameters.wrong(
                    "There is no parameter 'cluster' here: this is one cluster's manager. Ask a router.");
        }
    }

    /** A standby cannot check an access token. All that it has to say on these routes is that it is one, which {@code /isActive} tells anybody. */
    private Gate.Visit enter(Gate.Knock knock, String path) {
        try {
            return gate.enter(knock);
        } catch (ApiException e) {
            if (e.code() != ApiException.Code.STANDBY || !OF_A_STANDBY.contains(path)) {
                throw e;
            }
            return gate.enter(new Gate.Knock(
                    Gate.Intent.PUBLIC, knock.what(), knock.header(), knock.parameter(), knock.address()));
        }
    }

    /**
     * Masters' pages are users' content, and a browser shows them from another port of this very host. The browser's own word comes first, since behind a
     * proxy the console does not know its public address.
     */
    private static boolean isFromAnotherOrigin(Context request) {
        String site = request.header("Sec-Fetch-Site");
        String origin = request.header("Origin");
        return site != null
                ? !site.equals("same-origin")
                : origin != null && !origin.equalsIgnoreCase(request.scheme() + "://" + request.host());
    }
}
