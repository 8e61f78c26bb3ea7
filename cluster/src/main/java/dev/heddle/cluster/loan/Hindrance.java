package dev.heddle.cluster.loan;

/** Why nothing is lent. The setting is empty where none governs it. */
public record Hindrance(String cause, String setting) {}
