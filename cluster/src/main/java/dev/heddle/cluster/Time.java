package dev.heddle.cluster;

/**
 * The moment of a command.
 *
 * @param wallMillis since 1970; only ever shown or stored
 * @param steadyMillis from a clock that never jumps; every timeout is measured on it
 */
public record Time(long wallMillis, long steadyMillis) {}
