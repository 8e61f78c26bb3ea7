package dev.heddle.fleet.provider;

import dev.heddle.fleet.bundle.Release;
import java.util.Optional;

/** A cloud's own service that installs versions on a group, whose machines then run no {@code heddle fleet host}. */
public interface Deployer {
    /**
     * How a deployment ended.
     *
     * @param failure empty if it succeeded
     */
    record Outcome(String failure) {}

    /**
     * Starts deploying a version, once for each attempt, after stopping what an earlier attempt began. It is called until it
     * has an outcome, by any process.
     */
    Optional<Outcome> deploy(Release release, long attempt);

    /** Stops what an earlier attempt began, and says whether that has ended. */
    boolean stopBefore(long attempt);
}
