package dev.heddle.yarn.web;

import dev.heddle.api.ApiException;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.security.Audit;

/** The core's refusals, as HTTP tells them. */
public final class Statuses {
    private Statuses() {}

    public static ApiException of(RefusedException refusal, Audit.Who caller) {
        ApiException.Code code = switch (refusal.code()) {
            case UNKNOWN_APPLICATION, UNKNOWN_CONTAINER -> ApiException.Code.NOT_FOUND;
            case NOT_STORED -> ApiException.Code.UNAVAILABLE;
            case DENIED -> Reception.isAnonymous(caller) ? ApiException.Code.UNAUTHORIZED : ApiException.Code.FORBIDDEN;
            case STALE_VERSION -> ApiException.Code.CONFLICT;
            default -> ApiException.Code.BAD_REQUEST;
        };
        return new ApiException(code, String.valueOf(refusal.getMessage()));
    }
}
