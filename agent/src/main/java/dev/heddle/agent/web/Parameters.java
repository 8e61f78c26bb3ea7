package dev.heddle.agent.web;

import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The values in a request's path and query. One that is malformed is refused with status 400. */
final class Parameters {
    private Parameters() {}

    static ApplicationId applicationId(Context request) {
        return parsed(request.pathParam("application"), "an application id", ApplicationId::fromString);
    }

    static ContainerId containerId(Context request) {
        return parsed(request.pathParam("container"), "a container id", ContainerId::fromString);
    }

    /** A signed count of bytes from the query, no larger than {@code most}. */
    static long bytes(Context request, String parameter, long fallback, long most) {
        String text = request.queryParam(parameter);
        long bytes = text == null || text.isEmpty()
                ? fallback
                : parsed(text, "a whole number of bytes, which " + parameter + " takes", Long::parseLong);
        return Math.max(-most, Math.min(most, bytes));
    }

    private static <T> T parsed(String text, String expected, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new BadRequestResponse("'" + text + "' is not " + expected + ".");
        }
    }
}
