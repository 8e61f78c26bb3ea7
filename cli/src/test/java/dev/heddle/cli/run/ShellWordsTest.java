package dev.heddle.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShellWordsTest {
    private static final List<String> PIECES = List.of(
            " ",
            "'",
            "\"",
            "\\",
            "$HOME",
            "`id`",
            "$(id)",
            "*",
            "~",
            "!",
            ";",
            "\n",
            "\t",
            "<LOG_DIR>",
            "{{X}}",
            "a",
            "1f",
            "\u00e9",
            "\ud83d\ude00");

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void argumentsSurviveANodesLaunchScript(long seed) throws Exception {
        Random random = new Random(seed);
        List<String> arguments = Stream.generate(() -> random.ints(random.nextInt(6), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining()))
                .limit(200)
                .toList();
        String command = "printf '%s\\0' " + ShellWords.quote(arguments);

        Process script = new ProcessBuilder("bash", "-c", "exec bash -c \"" + command + "\"").start();

        assertThat(command).doesNotContain("<LOG_DIR>", "{{");
        assertThat(new String(script.getInputStream().readAllBytes(), UTF_8))
                .isEqualTo(String.join("\0", arguments) + "\0");
    }
}
