package dev.heddle.yarn.config;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Copes with text as people type and paste it. Stateless. */
public final class Spelling {
    private static final int MAX_EDITS = 3;

    private Spelling() {}

    /** Strips white space, and also the no-break and zero-width spaces that come with text from a web page. */
    public static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isBlank(text.charAt(start))) {
            start++;
        }
        while (end > start && isBlank(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isBlank(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u200B' || c == '\uFEFF';
    }

    /** The non-empty items of a list separated by commas or line breaks. */
    public static List<String> items(String text) {
        return Arrays.stream(text.split("[,\n]"))
                .map(Spelling::trim)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** The known word that {@code word} is most likely a slip for, if any is close enough. */
    public static Optional<String> nearest(String word, Collection<String> known) {
        String typed = word.toLowerCase(Locale.ROOT);
        int fewest = Math.min(MAX_EDITS, word.length() / 3) + 1;
        Optional<String> best = Optional.empty();
        for (String candidate : known) {
            if (Math.abs(candidate.length() - word.length()) < fewest) {
                int edits = edits(typed, candidate.toLowerCase(Locale.ROOT));
                if (edits < fewest) {
                    fewest = edits;
                    best = Optional.of(candidate);
                }
            }
        }
        return best;
    }

    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
