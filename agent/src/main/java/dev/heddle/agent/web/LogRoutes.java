package dev.heddle.agent.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.logs.RolledLogs;
import dev.heddle.yarn.security.Places;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.ServiceUnavailableResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.logaggregation.ContainerLogFileInfo;
import org.apache.hadoop.yarn.util.Times;

/** A container's logs. A name in a request is only ever compared with the folder's listing, never made into a path. */
final class LogRoutes {
    static final int MAX_STREAMS = 128;
    private static final int MAX_STREAMS_FOR_USER = 32;

    /**
     * YARN gives the size as text. The last two fields are Heddle's.
     *
     * @param droppedBytes count in the size
     * @param fileId stays when the file is renamed, so that a reader can follow a log that is rotated
     */
    record FileJson(String fileName, String fileSize, String lastModifiedTime, long droppedBytes, String fileId) {}

    record LogsJson(List<FileJson> containerLogInfo, String logAggregationType, String containerId, String nodeId) {}

    private record Folder(
            ContainerId container, Account owner, List<UserFiles.Entry> logs, Optional<RolledLogs> rolled) {
        boolean has(String name) {
            return logs.stream().anyMatch(log -> log.name().equals(name));
        }

        UserFiles.Entry log(String name) {
            return logs.stream()
                    .filter(log -> log.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new NotFoundResponse("%s has no log named '%s'.".formatted(container, name)));
        }
    }

    private final NodeView node;
    private final Places streams = new Places(MAX_STREAMS, MAX_STREAMS_FOR_USER);

    LogRoutes(NodeView node) {
        this.node = node;
    }

    void list(Context request) throws IOException {
        Folder folder = folder(request);
        List<FileJson> files = new ArrayList<>();
        for (UserFiles.Entry log : folder.logs()) {
            files.add(new FileJson(
                    log.name(),
                    Long.toString(log.bytes()),
                    modified(log),
                    node.logs().files().dropped(folder.owner(), log),
                    idOf(log)));
        }
        LogsJson logs = new LogsJson(
                files,
                "LOCAL",
                folder.container().toString(),
                node.address().id().toString());
        List<FileJson> rolled = listRolled(request, folder).stream()
                .map(log -> new FileJson(log.getFileName(), log.getFileSize(), log.getLastModifiedTime(), 0, ""))
                .toList();
        List<LogsJson> all = rolled.isEmpty()
                ? List.of(logs)
                : List.of(logs, new LogsJson(rolled, "AGGREGATED", logs.containerId(), logs.nodeId()));
        Replies.sendBare(request, "containerLogsInfoes", Map.of("containerLogsInfo", all));
    }

    /**
     * The first {@code size} bytes, or the last if it is negative, in the frame that {@code yarn logs} prints. Files of that
     * name that have been rolled off the node follow.
     */
    void framed(Context request) throws IOException {
        Folder folder = folder(request);
        String name = request.pathParam("file");
        boolean isRolled = listRolled(request, folder).stream()
                .anyMatch(log -> log.getFileName().equals(name));
        if (folder.has(name) || !isRolled) {
            framed(request, folder, folder.log(name));
        }
        if (isRolled) {
            long size = Parameters.bytes(request, "size", Long.MAX_VALUE, Long.MAX_VALUE);
            OutputStream out = request.contentType(contentType(request)).res().getOutputStream();
            Places.Place stream = takeStream(request);
            try {
                folder.rolled().orElseThrow().print(name, size, out);
            } finally {
                stream.close();
            }
        }
    }

    /** It counts as a stream, because the store may hang. */
    private List<ContainerLogFileInfo> listRolled(Context request, Folder folder) {
        if (folder.rolled().isEmpty()) {
            return List.of();
        }
        Places.Place stream = takeStream(request);
        try {
            return folder.rolled().get().list();
        } finally {
            stream.close();
        }
    }

    private void framed(Context request, Folder folder, UserFiles.Entry log) throws IOException {
        String listedId = Objects.requireNonNullElse(request.queryParam("fileId"), "");
        if (!listedId.isEmpty() && !listedId.equals(idOf(log))) {
            throw new NotFoundResponse("The log '%s' is another file now. List the logs again.".formatted(log.name()));
        }
        long size = Parameters.bytes(request, "size", log.bytes(), log.bytes());

        String title =
                "Container: " + folder.container() + " on " + node.address().id();
        String header = String.join(
                "\n",
                title,
                "LogAggregationType: LOCAL",
                "=".repeat(title.length()),
                "LogType:" + log.name(),
                "LogLastModifiedTime:" + modified(log),
                "LogLength:" + log.bytes(),
                "LogContents:\n");
        boolean isRunning = node.supervisor()
                .container(folder.container())
                .filter(container -> !container.state().isOver())
                .isPresent();
        String end = "End of LogType:" + log.name();
        String footer = end + "." + (isRunning ? " The container is still running, so there may be more." : "") + "\n"
                + "*".repeat(end.length() + 50) + "\n\n";
        stream(
                request,
                folder,
                log,
                size < 0 ? log.bytes() + size : node.logs().files().dropped(folder.owner(), log),
                Math.abs(size),
                header,
                footer);
    }

    /** From byte {@code start}, counted from the end if it is negative, as in the links on Spark's pages. */
    void plain(Context request) throws IOException {
        Folder folder = folder(request);
        UserFiles.Entry log = folder.log(request.pathParam("file"));
        long start = Parameters.bytes(request, "start", 0, log.bytes());
        long from = Math.max(
                start < 0 ? log.bytes() + start : start, node.logs().files().dropped(folder.owner(), log));
        stream(request, folder, log, from, log.bytes() - from, "", "");
    }

    void page(Context request) throws IOException {
        Folder folder = folder(request);
        StringBuilder page = new StringBuilder("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
        page.append("<title>%s</title>\n<h1>Logs of %s</h1>\n<ul>\n".formatted(folder.container(), folder.container()));
        for (UserFiles.Entry log : folder.logs()) {
            String link = pagePath(folder.container(), folder.owner()) + "/" + segment(log.name());
            page.append("<li><a href=\"%s\">%s</a>: %d bytes (<a href=\"%s?start=-4096\">end</a>)\n"
                    .formatted(link, escapeHtml4(log.name()), log.bytes(), link));
        }
        request.contentType("text/html; charset=utf-8")
                .result(page.append("</ul>\n").toString());
    }

    static String pagePath(ContainerId container, Account owner) {
        return "/node/containerlogs/" + container + "/" + segment(owner.name());
    }

    private static String segment(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private void stream(
            Context request, Folder folder, UserFiles.Entry log, long from, long count, String header, String footer)
            throws IOException {
        String type = contentType(request);
        Places.Place stream = takeStream(request);
        try {
            OutputStream out = request.contentType(type).res().getOutputStream();
            out.write(header.getBytes(UTF_8));
            node.logs().files().copy(folder.owner(), log, from, count, out);
            out.write(footer.getBytes(UTF_8));
        } finally {
            stream.close();
        }
    }

    private Places.Place takeStream(Context request) {
        String caller = Guard.callerOf(request);
        return streams.take(
                caller,
                full -> new ServiceUnavailableResponse(
                        "This node is sending %s already, which is the limit. Try again soon."
                                .formatted(
                                        full == Places.Full.FOR_ALL
                                                ? MAX_STREAMS + " logs"
                                                : MAX_STREAMS_FOR_USER + " logs to " + caller)));
    }

    private static String contentType(Context request) {
        String format = Objects.requireNonNullElse(request.queryParam("format"), "");
        return switch (format.toLowerCase(Locale.ROOT)) {
            case "", "text" -> "text/plain; charset=utf-8";
            case "octet-stream" -> "application/octet-stream; charset=utf-8";
            default ->
                throw new BadRequestResponse("The format '%s' is neither text nor octet-stream.".formatted(format));
        };
    }

    private static String idOf(UserFiles.Entry log) {
        return Long.toUnsignedString(log.inode());
    }

    private Folder folder(Context request) throws IOException {
        ContainerId id = Parameters.containerId(request);
        Account owner = node.logs().owners().ownerOf(Layout.applicationOf(id)).orElseThrow(() -> gone(id));
        List<UserFiles.Entry> logs = node.logs().of(owner, id);
        // A follower asks every second, and reads the store itself.
        Optional<RolledLogs> rolled = "true".equals(request.queryParam("local"))
                ? Optional.empty()
                : node.logs().owners().rolled(id);
        if (logs.isEmpty()
                && rolled.isEmpty()
                && node.supervisor().container(id).isEmpty()) {
            throw gone(id);
        }
        return new Folder(id, owner, logs, rolled);
    }

    static NotFoundResponse gone(ContainerId id) {
        return new NotFoundResponse(
                "This node has no logs of %s. If its application has ended, try: yarn logs -containerId %s"
                        .formatted(id, id));
    }

    private static String modified(UserFiles.Entry log) {
        return Times.format(log.modified().toEpochMilli());
    }
}
