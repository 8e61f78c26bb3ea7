package dev.heddle.agent.shipping;

import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.state.Fields;
import java.time.Instant;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How far one log has been shipped. It is stored before the bytes from {@code delivered} to {@code end} are sent, so that any
 * agent that sends them again gives their lines the same ids and the same time.
 *
 * @param stream in the id of each line, and new when the file starts afresh
 * @param name the file's, when it was first seen: rotation changes no line's file
 * @param check of the bytes just before {@code end}, which tells the file from a later one with its inode
 * @param time of the lines up to {@code end}
 * @param modified the file's, when {@code end} was last found to be its end
 */
record Cursor(String stream, String name, long delivered, long end, long check, Instant time, Instant modified) {

    static Cursor atStartOf(UserFiles.Entry log) {
        String stream = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        return new Cursor(stream, log.name(), 0, 0, 0, Instant.EPOCH, Instant.EPOCH);
    }

    /** Finds a log's cursor among its container's, whatever it has been renamed to. */
    static String keyOf(UserFiles.Entry log) {
        return log.path().resolveSibling(Long.toString(log.inode())).toString();
    }

    boolean isPending() {
        return delivered < end;
    }

    boolean covers(UserFiles.Entry log) {
        return delivered == log.bytes() && !isPending() && modified.equals(log.modified());
    }

    Cursor acknowledged() {
        return new Cursor(stream, name, end, end, check, time, modified);
    }

    /** Passes over a start that has been cut off for the budget. */
    Cursor from(long offset) {
        return new Cursor(stream, name, Math.max(delivered, offset), Math.max(end, offset), check, time, modified);
    }

    Cursor upTo(long newEnd, long newCheck, Instant newTime) {
        return new Cursor(stream, name, delivered, newEnd, newCheck, newTime, modified);
    }

    Cursor seen(UserFiles.Entry log) {
        return end == log.bytes() ? new Cursor(stream, name, delivered, end, check, time, log.modified()) : this;
    }

    Fields toFields() {
        return new Fields()
                .with("stream", stream)
                .with("name", name)
                .with("delivered", delivered)
                .with("end", end)
                .with("check", check)
                .with("time", time.toString())
                .with("modified", modified.toString());
    }

    static Cursor from(Fields fields) {
        return new Cursor(
                fields.text("stream"),
                fields.text("name"),
                fields.number("delivered"),
                fields.number("end"),
                fields.number("check"),
                Instant.parse(fields.text("time")),
                Instant.parse(fields.text("modified")));
    }
}
