package dev.heddle.api;

import java.util.List;

/**
 * A queue and those beneath it. A parent's figures include its children's.
 *
 * @param path from the root, as in {@code root.etl}
 * @param asked what its applications still wait for
 */
public record QueueView(
        String path,
        Size guarantee,
        Size maximum,
        Size used,
        Size asked,
        int waitingApplications,
        int runningApplications,
        List<QueueView> children) {}
