package dev.heddle.yarn.wire;

import dev.heddle.scheduler.reason.RefusedException;

/** Bounds on what a caller may send. Each is far above real use. */
public final class Limits {
    /** Of a name, a host, a queue, a tag and the like. */
    public static final int NAME_CHARS = 1024;

    public static final int URL_CHARS = 8 * 1024;
    public static final int CONTAINER_DIAGNOSTICS_CHARS = 16 * 1024;
    public static final int APPLICATION_DIAGNOSTICS_CHARS = 64 * 1024;

    private Limits() {}

    /** Refuses a count above its limit. */
    public static void atMost(int limit, int count, String what) {
        if (count > limit) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "Too many %s: %d, and the limit is %d. Send fewer.".formatted(what, count, limit));
        }
    }

    /** Refuses text that is too long, where a part of it would mean something else. */
    public static String whole(String text, int limit, String what) {
        if (text.length() > limit) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "The %s has %d characters, and the limit is %d. Shorten it.".formatted(what, text.length(), limit));
        }
        return text;
    }

    /** Cuts the middle out of text that is too long: diagnostics say most at their two ends. */
    public static String abridged(String text, int limit) {
        String gap = "\n[...]\n";
        int end = (limit - gap.length()) / 2;
        return text.length() <= limit ? text : text.substring(0, end) + gap + text.substring(text.length() - end);
    }
}
