package dev.heddle.manager.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.LogLines;
import dev.heddle.yarn.logs.LogFile;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LineSearchTest {
    private static List<String> found(String text, String... runs) {
        List<String> found = new ArrayList<>();
        LineSearch search = new LineSearch(text, new LogLines.Sink() {
            @Override
            public void accept(LogLines lines) {
                found.addAll(lines.lines());
            }

            @Override
            public void flush() {}
        });
        for (String run : runs) {
            search.accept(new LogFile("container", "stdout"), run.getBytes(UTF_8));
        }
        return found;
    }

    @Test
    void withNoTextEveryLineComesWithoutItsEnd() {
        assertThat(found("", "one\r\n\ntwo\n", "cut")).containsExactly("one", "", "two", "cut");
    }

    @Test
    void theTextIsNoPatternAndHasNoCase() {
        assertThat(found("\u00e9rr.*", "an \u00c9RR.* here\nan \u00e9rror\n")).containsExactly("an \u00c9RR.* here");
    }

    @Test
    void aMatchMayRunOverACutButNotOverALineBreak() {
        assertThat(found("needle", "hay hay nee", "dle hay\n", "nee\n", "dle\n"))
                .containsExactly("y needle hay");
    }
}
