package dev.heddle.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TerminalTest {
    private static final String HOSTILE = "a\u001b[2J\u009b1m\u0007\r\u202eb";

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final Terminal terminal = new Terminal(printed, true);

    @Test
    void textKeepsItsLinesButCannotDriveTheTerminal() {
        terminal.print(HOSTILE + "\r\n\t\u00e9\n");

        assertThat(printed.toString(UTF_8)).isEqualTo("a\\x1b[2J\\x9b1m\\x07\\x0d\\u202eb\n\t\u00e9\n");
    }

    @Test
    void aCellCannotAddARow() {
        new Table().row("NAME", "N").row("a\nb", 1).printTo(terminal);

        assertThat(printed.toString(UTF_8)).isEqualTo("NAME    N\na\\x0ab  1\n");
    }

    @Test
    void jsonIsSafeToShowAndStillExact() throws IOException {
        terminal.printJson(Map.of("name", HOSTILE + "\u007f"));

        assertThat(printed.toString(UTF_8)).matches("[\\x20-\\x7e\\n]*");
        assertThat(Json.MAPPER.readTree(printed.toByteArray()).path("name").asText())
                .isEqualTo(HOSTILE + "\u007f");
    }
}
