package dev.heddle.console.json;

import dev.heddle.api.ApiException;
import dev.heddle.api.Json;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Management;
import io.javalin.http.Context;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;

/** Sends log lines as they are read. Until the first, a refusal can still be a status; after it, it is the last line. */
final class LogStream implements LogLines.Sink {
    static final String CONTENT_TYPE = "application/x-ndjson";

    private final Context request;
    private boolean hasBegun;

    LogStream(Context request) {
        this.request = request;
    }

    void send(Management cluster, String application, LogQuery query) throws IOException {
        try {
            cluster.logs(application, query, this);
        } catch (ApiException refusal) {
            if (!hasBegun) {
                throw refusal;
            }
            write(refusal.body());
        } catch (EOFException readerHasGone) {
            // That is how following ends.
        }
    }

    @Override
    public void accept(LogLines lines) throws IOException {
        write(lines);
    }

    /** Only writing shows that a reader has gone, so a quiet log sends empty lines. */
    @Override
    public void flush() throws IOException {
        out().write('\n');
        out().flush();
    }

    private void write(Object line) throws IOException {
        out().write(Json.MAPPER.writeValueAsBytes(line));
        out().write('\n');
    }

    /** Not Javalin's own stream, which holds bytes back to compress them. */
    private OutputStream out() throws IOException {
        if (!hasBegun) {
            request.contentType(CONTENT_TYPE);
            hasBegun = true;
        }
        return request.res().getOutputStream();
    }
}
