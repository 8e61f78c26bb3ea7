package dev.heddle.yarn.logs;

/** One log of one container. */
public record LogFile(String container, String name) {}
