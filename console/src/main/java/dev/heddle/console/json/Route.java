package dev.heddle.console.json;

import dev.heddle.console.request.Parameters;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One route. The table of these is both what is served and what is described, so the two cannot differ.
 *
 * @param path under {@code /api/v1/}
 * @param body the type of the JSON that it takes, if it takes any
 * @param reply the type of its JSON, or of each line if it streams
 */
record Route(
        HandlerType method,
        String path,
        String summary,
        List<String> parameters,
        @Nullable Type body,
        Type reply,
        Answer answer) {
    interface Answer {
        /** Null if it has written the reply itself. */
        @Nullable
        Object to(Context request, Parameters query) throws IOException;
    }
}
