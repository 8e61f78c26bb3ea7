package dev.heddle.yarn.config;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mistake that the operator can mend. Its message is the whole text to show, and needs no stack trace. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient List<Problem> problems;

    /** A mistake that belongs to no one file, such as a port in use. */
    public ConfigException(String message) {
        this(message, null);
    }

    public ConfigException(String message, @Nullable Throwable cause) {
        super(message, cause);
        this.problems = List.of(Problem.error(Location.of(""), message));
    }

    public ConfigException(Location location, String message) {
        this(List.of(Problem.error(location, message)));
    }

    public ConfigException(List<Problem> problems) {
        super(problems.stream().map(Problem::toString).collect(joining("\n")));
        this.problems = List.copyOf(problems);
    }

    /** The same mistakes as the message, one by one. */
    public List<Problem> problems() {
        return problems;
    }
}
