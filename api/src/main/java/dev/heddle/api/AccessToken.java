package dev.heddle.api;

/** A script's standing leave to act as a user over HTTP. */
public record AccessToken(String id, String user, String name, long createdAtMillis, long expiresAtMillis) {
    /** A new token with its secret, which is given this once and stored nowhere. */
    public record Issued(AccessToken token, String secret) {
        @Override
        public String toString() {
            return token.toString();
        }
    }
}
