package dev.heddle.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

class LineSinkTest {
    private static final LogFile A = new LogFile("a", "stdout");
    private static final LogFile B = new LogFile("b", "stdout");

    private final ByteArrayOutputStream passed = new ByteArrayOutputStream();
    private final LineSink lines = new LineSink((file, bytes) -> passed.writeBytes(bytes));

    @Test
    void linesOfAlternatingFilesStayWhole() {
        lines.accept(A, "one\ntw".getBytes(UTF_8));
        lines.accept(B, "uno\ndos".getBytes(UTF_8));
        lines.accept(A, "o\n".getBytes(UTF_8));
        lines.flush();

        assertThat(passed.toString(UTF_8)).isEqualTo("one\nuno\ntwo\ndos\n");
    }

    @Test
    void anEndlessLineIsNotHeldForEver() {
        for (int i = 0; i < 100; i++) {
            lines.accept(A, new byte[10_000]);
        }

        assertThat(1_000_000 - passed.size()).isLessThanOrEqualTo(LineSink.MAX_HELD_BYTES);
    }
}
