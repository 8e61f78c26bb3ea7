package dev.heddle.yarn.shell;

import java.util.OptionalInt;

/** The close frame with which an agent ends a shell's WebSocket. */
public record Farewell(int code, String reason) {
    private static final int EXITED = 1000;

    /** Of the codes left to applications. After a standard one for an error, Jetty cuts the connection at once. */
    private static final int REFUSED = 4000;

    private static final int ENDED = 4001;

    public static Farewell exited(int status) {
        return new Farewell(EXITED, "exit " + status);
    }

    /** No shell was started. A frame has room for 123 bytes of the reason. */
    public static Farewell refused(String why) {
        return new Farewell(REFUSED, why);
    }

    /** The agent ended the shell. */
    public static Farewell ended(String why) {
        return new Farewell(ENDED, why);
    }

    public OptionalInt exitStatus() {
        return code == EXITED && reason.matches("exit \\d{1,3}")
                ? OptionalInt.of(Integer.parseInt(reason.substring("exit ".length())))
                : OptionalInt.empty();
    }
}
