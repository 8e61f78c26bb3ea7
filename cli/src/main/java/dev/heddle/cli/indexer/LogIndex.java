package dev.heddle.cli.indexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.agent.shipping.Line;
import dev.heddle.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** The daily indexes of log lines. A line's id and index come from the line alone, so adding it again changes nothing. */
final class LogIndex {
    private static final int MAX_REQUEST_BYTES = 4 << 20;
    private static final int QUOTED_CHARS = 500;
    private static final int CONFLICT = 409;
    private static final int TOO_LARGE = 413;

    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("uuuu.MM.dd", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** Faults of one document. Other errors with status 400, such as too many shards, are the server's and will be mended. */
    private static final Set<String> BAD_DOCUMENT = Set.of(
            "mapper_parsing_exception",
            "document_parsing_exception",
            "strict_dynamic_mapping_exception",
            "illegal_argument_exception");

    /** An older index that is closed or read-only has been retired, and will not open again. */
    private static final Duration RETIRED = Duration.ofDays(1);

    private static final String TEMPLATE = """
            {"index_patterns": ["%s-*"], "priority": 200, "version": 1, "template": {"mappings": {"dynamic": false, "properties": {
              "@timestamp": {"type": "date"},
              "application": {"type": "keyword"},
              "container": {"type": "keyword"},
              "user": {"type": "keyword"},
              "node": {"type": "keyword"},
              "file": {"type": "keyword"},
              "offset": {"type": "long"},
              "message": {"type": "text"}}}}}""";

    private final SearchServer server;
    private final String prefix;

    LogIndex(SearchServer server, String prefix) {
        this.server = server;
        this.prefix = prefix;
    }

    /** Installs the template, unless the server has one of its name, which the operator may have changed. */
    void prepare() throws IOException, InterruptedException {
        String route = "_index_template/" + prefix;
        SearchServer.Reply reply = server.call("GET", route, "application/json", new byte[0]);
        if (reply.status() == 404) {
            reply = server.call(
                    "PUT", route, "application/json", TEMPLATE.formatted(prefix).getBytes(UTF_8));
        }
        requireSuccess(reply, route);
    }

    /**
     * Returns why each line that the server will never take was refused.
     *
     * @throws IOException if some line may yet be taken. Others may have been
     */
    List<String> add(List<Line> lines) throws IOException, InterruptedException {
        List<String> refusals = new ArrayList<>();
        add(lines, refusals);
        return refusals;
    }

    private void add(List<Line> lines, List<String> refusals) throws IOException, InterruptedException {
        for (int from = 0; from < lines.size(); ) {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            int to = from;
            while (to < lines.size() && body.size() < MAX_REQUEST_BYTES) {
                write(lines.get(to++), body);
            }
            send(lines.subList(from, to), body.toByteArray(), refusals);
            from = to;
        }
    }

    private void write(Line line, ByteArrayOutputStream body) {
        String action = "{\"create\":{\"_index\":\"" + prefix + "-" + DAY.format(line.time()) + "\",\"_id\":\""
                + line.id() + "\"}}\n";
        body.writeBytes(action.getBytes(UTF_8));
        body.writeBytes(line.document());
        body.write('\n');
    }

    private void send(List<Line> lines, byte[] body, List<String> refusals) throws IOException, InterruptedException {
        SearchServer.Reply reply =
                server.call("POST", "_bulk?filter_path=items.*.status,items.*.error", "application/x-ndjson", body);
        if (reply.status() == TOO_LARGE && lines.size() == 1) {
            refusals.add(lines.get(0).id() + ": it is too large for the search server");
        } else if (reply.status() == TOO_LARGE) {
            add(lines.subList(0, lines.size() / 2), refusals);
            add(lines.subList(lines.size() / 2, lines.size()), refusals);
        } else {
            requireSuccess(reply, "_bulk");
            JsonNode items = Json.MAPPER.readTree(reply.body()).path("items");
            if (items.size() != lines.size()) {
                throw new IOException("the search server's reply is not that of the bulk API: " + quote(reply.body()));
            }
            for (int i = 0; i < lines.size(); i++) {
                judge(lines.get(i), items.path(i).path("create"), refusals);
            }
        }
    }

    private static void judge(Line line, JsonNode outcome, List<String> refusals) throws IOException {
        int status = outcome.path("status").asInt();
        if (status / 100 == 2 || status == CONFLICT) {
            return;
        }
        String type = outcome.path("error").path("type").asText();
        String why = status + " " + type + ": "
                + quote(outcome.path("error").path("reason").asText());
        // A full disk blocks an index too, but with status 429.
        boolean isShut =
                type.equals("index_closed_exception") || (status == 403 && type.equals("cluster_block_exception"));
        if ((status == 400 && BAD_DOCUMENT.contains(type))
                || (isShut && line.time().isBefore(Instant.now().minus(RETIRED)))) {
            refusals.add(line.id() + ": " + why);
        } else {
            throw new IOException("the search server did not take a line: " + why);
        }
    }

    private static void requireSuccess(SearchServer.Reply reply, String route) throws IOException {
        if (reply.status() == 401) {
            // Its body could repeat what it was sent.
            throw new IOException("the search server answered 401. Check " + IndexerConfig.CREDENTIALS);
        }
        if (reply.status() / 100 != 2) {
            throw new IOException(
                    "the search server answered %s with %d: %s".formatted(route, reply.status(), quote(reply.body())));
        }
    }

    private static String quote(String text) {
        return StringUtils.abbreviate(text, QUOTED_CHARS);
    }
}
