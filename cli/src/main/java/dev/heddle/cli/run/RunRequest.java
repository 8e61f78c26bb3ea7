package dev.heddle.cli.run;

import java.util.List;

/**
 * What to run, and in how many containers of what size.
 *
 * @param isGang whether the containers are granted all at once, or not at all
 */
public record RunRequest(
        List<String> command, int count, ContainerSize size, boolean isGang, String queue, String name) {}
