package dev.heddle.cli.logs;

/** One log of one container. */
public record LogFile(String container, String name) {}
