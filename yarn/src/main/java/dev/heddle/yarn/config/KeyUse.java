package dev.heddle.yarn.config;

/**
 * What becomes of one key that a site sets.
 *
 * @param key as it was written
 */
public record KeyUse(String key, Location location, Use use) {
    /** Who acts on the key. */
    public enum Use {
        /** One of Heddle's daemons. */
        HONOURED,
        /** Nobody, once stock's daemons are gone. */
        IGNORED,
        /** Clients, masters, other servers or Hadoop's libraries, as before. */
        OTHERS
    }
}
