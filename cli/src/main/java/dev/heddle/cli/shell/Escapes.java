package dev.heddle.cli.shell;

import java.util.HexFormat;

/** Makes users' text safe to print, by spelling out every character that a terminal would obey. */
public final class Escapes {
    private Escapes() {}

    /** For a cell of a table or a label: line breaks and tabs are spelled out too. */
    public static String oneLine(String text) {
        return escape(text, "");
    }

    /** For running text, which keeps its line breaks and tabs. */
    public static String lines(String text) {
        return escape(text.replace("\r\n", "\n"), "\n\t");
    }

    private static String escape(String text, String kept) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) && kept.indexOf(c) < 0) {
                safe.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
            } else if (reordersText(c)) {
                safe.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    /** Unicode's embeddings, overrides and isolates. */
    private static boolean reordersText(char c) {
        return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    }
}
