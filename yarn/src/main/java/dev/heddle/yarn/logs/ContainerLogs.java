package dev.heddle.yarn.logs;

/** Where a container's logs are until they are aggregated: its agent's HTTP {@code host:port}. */
public record ContainerLogs(String container, String agent) {}
