package dev.heddle.agent.shipping;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/**
 * A line of a log, or a part of one that is too long to travel whole.
 *
 * @param start in the bytes that it was cut from
 * @param end after its line break, if it has one
 */
record Piece(int start, int end, String text) {
    static final int MAX_BYTES = 32 << 10;
    private static final int MAX_PIECES = 10_000;
    private static final int LONGEST_CHARACTER = 4;

    /**
     * Cuts bytes into pieces. Cutting just the bytes of those pieces again, as {@code complete}, gives the same pieces.
     *
     * @param complete whether the bytes after the last line break are a line too, or may yet be continued
     */
    static List<Piece> cut(byte[] bytes, int from, boolean complete) {
        List<Piece> pieces = new ArrayList<>();
        for (int start = from; start < bytes.length && pieces.size() < MAX_PIECES; ) {
            int limit = Math.min(bytes.length, start + MAX_BYTES + 1);
            int stop = start;
            while (stop < limit && bytes[stop] != '\n') {
                stop++;
            }
            int end = stop;
            if (stop < limit) {
                end++;
                stop -= stop > start && bytes[stop - 1] == '\r' ? 1 : 0;
            } else if (stop - start > MAX_BYTES) {
                stop = characterAt(bytes, start + MAX_BYTES);
                end = stop;
            } else if (!complete) {
                break;
            }
            pieces.add(new Piece(start, end, new String(bytes, start, stop - start, UTF_8)));
            start = end;
        }
        return pieces;
    }

    /** Where the UTF-8 character that holds this byte starts. */
    private static int characterAt(byte[] bytes, int index) {
        int start = index;
        while (index - start < LONGEST_CHARACTER - 1 && (bytes[start] & 0xC0) == 0x80) {
            start--;
        }
        return start;
    }
}
