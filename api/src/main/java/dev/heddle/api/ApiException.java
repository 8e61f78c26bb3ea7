package dev.heddle.api;

/** A request that was not served. The message is the whole text for the user. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kinds of failure, each with the HTTP status that carries it. */
    public enum Code {
        BAD_REQUEST(400),
        UNAUTHORIZED(401),
        FORBIDDEN(403),
        NOT_FOUND(404),
        /** What was to be changed has been changed by someone else meanwhile. */
        CONFLICT(409),
        /** The caller is at one of the limits for each user. */
        TOO_MANY(429),
        INTERNAL(500),
        /** The cluster is stock YARN, or an older Heddle, and cannot do this. */
        UNSUPPORTED(501),
        /** The manager is down, starting or overloaded. The same request may succeed later. */
        UNAVAILABLE(503),
        /** The manager is the standby of a pair. Ask the other. */
        STANDBY(503);

        private final int status;

        Code(int status) {
            this.status = status;
        }

        public int status() {
            return status;
        }
    }

    /** The JSON body of every failed request under {@code /api/v1}. */
    public record Body(Code code, String message) {}

    private final Code code;

    public ApiException(Code code, String message) {
        super(message);
        this.code = code;
    }

    public static ApiException noSuchApplication(String id) {
        return new ApiException(Code.NOT_FOUND, "No such application: " + id);
    }

    public static ApiException noSuchNode(String id) {
        return new ApiException(Code.NOT_FOUND, "No such node: " + id);
    }

    public static ApiException noSuchToken() {
        return new ApiException(Code.NOT_FOUND, "No such access token. Give an id from heddle token list.");
    }

    public static ApiException standby() {
        return new ApiException(Code.STANDBY, "This manager is on standby. Ask the active one.");
    }

    public Code code() {
        return code;
    }

    public Body body() {
        return new Body(code, String.valueOf(getMessage()));
    }
}
