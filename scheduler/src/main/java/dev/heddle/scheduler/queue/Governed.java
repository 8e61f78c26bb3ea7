package dev.heddle.scheduler.queue;

/**
 * A limit, and where an operator changes it. Reasons and refusals quote the setting.
 *
 * @param setting a property name, or an element and its queue, as the operator's own file spells it
 */
public record Governed<T>(T value, String setting) {}
