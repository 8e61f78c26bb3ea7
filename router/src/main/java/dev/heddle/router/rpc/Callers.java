package dev.heddle.router.rpc;

import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.security.Allowance;
import dev.heddle.yarn.security.UserLimits;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Who calls the clients' port, and how fast. The members decide the rest. */
public final class Callers {
    /** Well below what may wait for one member. */
    private static final int MAX_CALLS_AT_ONCE = 2_000;

    private Callers() {}

    /** The caller that this handler thread is serving. */
    static String user() {
        return Limits.whole(Endpoint.caller().getShortUserName(), Limits.NAME_CHARS, "user name");
    }

    public static Endpoint.Guard heldTo(UserLimits limits) {
        Allowance calls = new Allowance("calls", limits.calls(), MAX_CALLS_AT_ONCE, System::nanoTime);
        return (request, handler) -> {
            String whose = "User " + Problem.quote(user());
            calls.begin(whose);
            try {
                return handler.answer(request).whenComplete((answer, failure) -> calls.end(whose));
            } catch (YarnException | IOException | RuntimeException e) {
                calls.end(whose);
                throw e;
            }
        };
    }
}
