package dev.heddle.fleet.bundle;

/**
 * A version of a package, as a target is to run it.
 *
 * @param drainedByManager whether its hosts are Heddle's agents
 */
public record Release(String version, String sha256, boolean drainedByManager) {
    /** Where its ZIP file is in the repository. */
    public String key() {
        return "packages/" + sha256 + ".zip";
    }
}
