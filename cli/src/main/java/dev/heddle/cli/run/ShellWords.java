package dev.heddle.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Writes arguments so that they reach a container's program unchanged. Ordinary quoting is not enough: a node puts the
 * whole launch command between double quotes, unescaped, and rewrites markers such as {@code <LOG_DIR>} in it. In
 * bash's {@code $'\xHH'} form, no character is left that either step would touch.
 */
final class ShellWords {
    private ShellWords() {}

    static String quote(List<String> arguments) {
        return arguments.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    }

    private static String quote(String argument) {
        StringBuilder word = new StringBuilder("$'");
        for (byte b : argument.getBytes(UTF_8)) {
            if (b > 0 && (Character.isLetterOrDigit(b) || "_-./:=,+".indexOf(b) >= 0)) {
                word.append((char) b);
            } else {
                word.append("\\x").append(HexFormat.of().toHexDigits(b));
            }
        }
        return word.append('\'').toString();
    }
}
