package dev.heddle.yarn.config;

/** How a key's value is written. */
public enum Form {
    TEXT("text"),
    LIST("a list"),
    FLAG("true or false"),
    INTEGER("a whole number up to " + Integer.MAX_VALUE + ", with no unit"),
    LONG("a whole number, with no unit"),
    DECIMAL("a number such as 0.5"),
    MILLIS("a whole number of milliseconds"),
    SECONDS("a whole number of seconds"),
    ADDRESS("host:port, with a port up to 65535");

    /** What to tell somebody who has written something else. */
    final String advice;

    Form(String advice) {
        this.advice = advice;
    }
}
