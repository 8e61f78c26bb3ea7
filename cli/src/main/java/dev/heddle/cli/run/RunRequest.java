package dev.heddle.cli.run;

import java.util.List;

/** What to run, and in how many containers of what size. */
public record RunRequest(List<String> command, int count, long memoryMb, int cores, String queue, String name) {}
