package dev.heddle.agent.tools;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** The small text files of {@code /proc} and {@code /sys}. */
public final class KernelFile {
    private static final int USUAL_BYTES = 2048;

    /** The highest port, and above any processor or device. */
    private static final int MAX_MEMBER = 65_535;

    private KernelFile() {}

    /** Empty if it has gone, or is not ours to read. */
    public static String read(String path) {
        try (FileInputStream in = new FileInputStream(path)) {
            // Metering reads hundreds of these, and readAllBytes would first ask each for its size and position.
            byte[] start = in.readNBytes(USUAL_BYTES);
            String text = new String(start, StandardCharsets.ISO_8859_1);
            return start.length < USUAL_BYTES
                    ? text
                    : text + new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException goneOrForeign) {
            return "";
        }
    }

    /** The number after a label at the start of a line, such as {@code MemTotal:}. An empty label takes the first number. */
    public static OptionalLong number(String text, String label) {
        int line = text.startsWith(label) ? 0 : text.indexOf("\n" + label) + 1;
        if (line == 0 && !text.startsWith(label)) {
            return OptionalLong.empty();
        }
        int start = line + label.length();
        while (start < text.length() && (text.charAt(start) == ' ' || text.charAt(start) == '\t')) {
            start++;
        }
        int end = start;
        while (end < text.length() && Character.isDigit(text.charAt(end))) {
            end++;
        }
        return end == start ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text, start, end, 10));
    }

    /** The members of a list such as {@code 0-3,8}. */
    public static BitSet members(String list) {
        BitSet members = new BitSet();
        Pattern.compile("(\\d+)(?:-(\\d+))?")
                .matcher(list)
                .results()
                .forEach(range -> members.set(
                        member(range.group(1)),
                        member(Objects.requireNonNullElse(range.group(2), range.group(1))) + 1));
        return members;
    }

    private static int member(String digits) {
        int member = Integer.parseInt(digits);
        if (member > MAX_MEMBER) {
            throw new IllegalArgumentException("%d is over the limit of %d".formatted(member, MAX_MEMBER));
        }
        return member;
    }
}
