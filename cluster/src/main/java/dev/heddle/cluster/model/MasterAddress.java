package dev.heddle.cluster.model;

/** What a master says of itself when it registers. It is loose: the port may be -1, and the URL empty. */
public record MasterAddress(String host, int rpcPort, String trackingUrl) {}
