package dev.heddle.yarn.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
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

        assertThat(1_000_000 - passed.size()).isLessThanOrEqualTo(LineSink.MAX_LINE_BYTES);
    }

    @Test
    void manyUnfinishedLinesAreNotAllHeld() {
        for (int i = 0; i < 100; i++) {
            lines.accept(new LogFile("c" + i, "stdout"), new byte[100_000]);
        }
        assertThat(10_000_000 - passed.size()).isBetween(1, LineSink.MAX_HELD_BYTES);
    }

    @Test
    void aLongLineIsCutBetweenCharacters() {
        StringBuilder text = new StringBuilder();
        LineSink decoding = new LineSink((file, bytes) -> text.append(new String(bytes, UTF_8)));
        String line = "\u20ac".repeat(400_000);
        byte[] bytes = line.getBytes(UTF_8);
        for (int at = 0; at < bytes.length; at += 1_000) {
            decoding.accept(A, Arrays.copyOfRange(bytes, at, at + 1_000));
        }
        decoding.flush();
        assertThat(text).hasToString(line + "\n");
    }
}
