package dev.heddle.yarn.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A container's logs on its agent, Heddle's or stock's. What the agent does not have is a {@link FileNotFoundException};
 * any other failure is the agent's.
 */
record AgentLogs(AgentClient client, ContainerLogs logs) {
    /**
     * One file.
     *
     * @param id stays when it is renamed; empty on a stock agent
     * @param dropped how much of its start the agent has given up for its budget
     */
    record Listed(String name, String id, long size, long dropped) {
        String identity() {
            return id.isEmpty() ? name : id;
        }
    }

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_FILES = 100_000;

    /** Room for what a file gains between being listed and being read. */
    private static final long SLACK_BYTES = 4_096;

    /** By name. Stock writes a list of one as a bare object, so the fields are taken wherever they are. */
    List<Listed> list() throws IOException {
        List<Listed> files = new ArrayList<>();
        try (InputStream body = get("?local=true");
                JsonParser json = JSON.createParser(body)) {
            boolean isLocal = false;
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                String field = token == JsonToken.FIELD_NAME ? json.currentName() : "";
                if (field.equals("logAggregationType")) {
                    isLocal = "LOCAL".equals(json.nextTextValue());
                } else if (field.equals("containerLogInfo")) {
                    readFiles(json, files);
                } else if (token == JsonToken.END_OBJECT) {
                    if (isLocal) {
                        break;
                    }
                    files.clear();
                }
            }
        }
        files.sort(Comparator.comparing(Listed::name));
        return files;
    }

    private static void readFiles(JsonParser json, List<Listed> files) throws IOException {
        if (json.nextToken() == JsonToken.START_OBJECT) {
            files.add(listed(json.readValueAsTree()));
        } else if (json.isExpectedStartArrayToken()) {
            while (json.nextToken() == JsonToken.START_OBJECT) {
                Listed file = listed(json.readValueAsTree());
                if (files.size() < MAX_FILES) {
                    files.add(file);
                }
            }
        }
    }

    private static Listed listed(JsonNode file) {
        return new Listed(
                file.path("fileName").asText(),
                file.path("fileId").asText(),
                file.path("fileSize").asLong(),
                file.path("droppedBytes").asLong());
    }

    /** The route takes no position, only a length from the end. If the file outgrew that meanwhile, ask for more. */
    void read(Listed file, Cursor cursor) throws IOException {
        long tail = file.size() - cursor.position() + SLACK_BYTES;
        while (cursor.position() < file.size()) {
            long before = cursor.position();
            AtomicLong length = new AtomicLong(-1);
            // Stock follows the local file with its aggregated namesakes.
            LogFrames frames = new LogFrames(
                    tail,
                    header ->
                            length.compareAndSet(-1, header.length()) ? Optional.of(cursor::offer) : Optional.empty());
            try (InputStream body = get(
                    "/%s?local=true&size=-%d&fileId=%s".formatted(encoded(file.name()), tail, encoded(file.id())))) {
                body.transferTo(frames);
            } catch (IOException e) {
                // An agent hangs up on a reader that pauses, as a pager does.
                if (cursor.position() == before) {
                    throw e;
                }
            }
            long unread = length.get() - cursor.position();
            if (cursor.position() == before && unread <= tail) {
                throw new FileNotFoundException(file.name() + " was cut short");
            }
            tail = cursor.position() == before ? 2 * unread : unread + SLACK_BYTES;
        }
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private InputStream get(String rest) throws IOException {
        return client.get(
                logs.agent(),
                "/ws/v1/node/containers/%s/logs%s".formatted(logs.container(), rest),
                rest.startsWith("/") ? "text/plain" : "application/json");
    }
}
