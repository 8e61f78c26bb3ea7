package dev.heddle.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;

/**
 * Follows one application's logs into a sink. It remembers how far it has read each file, so no byte is lost or
 * repeated when a log moves from its agent to the aggregated files. For one thread.
 */
public final class LogReader {
    private static final int CONNECT_TIMEOUT_MILLIS = 3_000;
    private static final int READ_TIMEOUT_MILLIS = 15_000;

    /** Room for what a file gains between being listed and being read. */
    private static final long SLACK_BYTES = 4_096;

    /** An agent may delete a log a moment before its upload becomes visible. */
    private static final Duration UPLOAD_GAP = Duration.ofSeconds(1);

    /** How long an agent that cannot be reached is left alone, so that it delays the others' logs only once. */
    private static final Duration AGENT_REST = Duration.ofSeconds(5);

    private final Configuration hadoop;
    private final ApplicationId application;
    private final String user;
    private final Predicate<String> wantsFile;
    private final LogSink sink;
    private final Map<LogFile, Long> positions = new HashMap<>();
    private final Set<String> complete = new HashSet<>();
    private final Map<String, Instant> resting = new TreeMap<>();
    private long bytesRead;
    private boolean hasFoundLogs;

    public LogReader(
            Configuration hadoop, ApplicationId application, String user, Predicate<String> wantsFile, LogSink sink) {
        this.hadoop = hadoop;
        this.application = application;
        this.user = user;
        this.wantsFile = wantsFile;
        this.sink = sink;
    }

    public long bytesRead() {
        return bytesRead;
    }

    /** Whether any container had a log, even an empty one. */
    public boolean hasFoundLogs() {
        return hasFoundLogs;
    }

    /** The agents that did not answer when last asked. */
    public Set<String> silentAgents() {
        return resting.keySet();
    }

    /**
     * Reads what is new on a container's agent, if that answers.
     *
     * @param hasEnded whether the container had ended before this call, so that its logs need not be read again
     */
    public void poll(ContainerLogs logs, boolean hasEnded) {
        if (complete.contains(logs.container())
                || Instant.now().isBefore(resting.getOrDefault(logs.agent(), Instant.MIN))) {
            return;
        }
        try {
            resting.remove(logs.agent());
            Map<String, Long> sizes = list(logs);
            hasFoundLogs |= !sizes.isEmpty();
            for (Map.Entry<String, Long> file : sizes.entrySet()) {
                if (wantsFile.test(file.getKey())) {
                    readUpTo(logs, new LogFile(logs.container(), file.getKey()), file.getValue());
                }
            }
            if (hasEnded && !sizes.isEmpty()) {
                complete.add(logs.container());
            }
        } catch (FileNotFoundException e) {
            // Not there yet, or not any more: a later poll or the aggregated files will have them.
        } catch (IOException e) {
            resting.put(logs.agent(), Instant.now().plus(AGENT_REST));
        }
    }

    /**
     * Reads the rest of the logs of an application that has ended.
     *
     * @param known the containers whose agents to ask for whatever is not aggregated
     * @param wantsContainer which of all aggregated containers to read
     * @return those of the known containers whose logs were nowhere to be found
     */
    public List<ContainerLogs> finish(Collection<ContainerLogs> known, Predicate<String> wantsContainer)
            throws IOException, InterruptedException {
        boolean aggregates = hadoop.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false);
        if (aggregates) {
            readAggregated(wantsContainer);
        }
        resting.clear();
        known.forEach(logs -> poll(logs, true));
        if (aggregates && !incomplete(known).isEmpty()) {
            Thread.sleep(UPLOAD_GAP.toMillis());
            readAggregated(wantsContainer);
        }
        return incomplete(known);
    }

    public List<ContainerLogs> incomplete(Collection<ContainerLogs> containers) {
        return containers.stream()
                .filter(logs -> !complete.contains(logs.container()))
                .toList();
    }

    private Map<String, Long> list(ContainerLogs logs) throws IOException {
        Map<String, Long> sizes = new TreeMap<>();
        try (InputStream body = get(logs, "")) {
            // Stock writes a list of one as a bare object, so look for the fields wherever they are.
            for (JsonNode source : Json.MAPPER.readTree(body).findParents("logAggregationType")) {
                if (source.path("logAggregationType").asText().equals("LOCAL")) {
                    source.findParents("fileName").forEach(file -> {
                        String name = file.path("fileName").asText();
                        sizes.put(name, file.path("fileSize").asLong());
                        // What the agent has dropped for its budget is not asked for.
                        positions.merge(
                                new LogFile(logs.container(), name),
                                file.path("droppedBytes").asLong(),
                                Math::max);
                    });
                }
            }
        }
        return sizes;
    }

    /** The route takes no position, only a length from the end. If the file outgrew that meanwhile, ask for more. */
    private void readUpTo(ContainerLogs logs, LogFile file, long size) throws IOException {
        String name = URLEncoder.encode(file.name(), UTF_8).replace("+", "%20");
        long tail = size - position(file) + SLACK_BYTES;
        while (position(file) < size) {
            LogFrames frames = new LogFrames(tail, (source, position, bytes) -> {
                if (source.equals(file) && position <= position(file)) {
                    deliver(file, position, bytes);
                    positions.merge(file, position + bytes.length, Math::max);
                }
            });
            try (InputStream body = get(logs, "/" + name + "?size=-" + tail)) {
                body.transferTo(frames);
            }
            long unread = frames.length() - position(file);
            if (position(file) < size && unread <= tail) {
                throw new FileNotFoundException(file + " was cut short");
            }
            tail = 2 * unread;
        }
    }

    private InputStream get(ContainerLogs logs, String rest) throws IOException {
        URL url = new URL("http://%s/ws/v1/node/containers/%s/logs%s".formatted(logs.agent(), logs.container(), rest));
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
        connection.setReadTimeout(READ_TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Accept", rest.isEmpty() ? "application/json" : "text/plain");
        // Stock answers 500, or redirects to a log server, for a container that it does not know.
        if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
            connection.disconnect();
            throw new FileNotFoundException(url.toString());
        }
        return connection.getInputStream();
    }

    private void readAggregated(Predicate<String> wantsContainer) throws IOException {
        ContainerLogsRequest request = new ContainerLogsRequest();
        request.setAppId(application);
        request.setAppOwner(user);
        request.setBytes(Long.MAX_VALUE);
        // Positions stay put: rolling uploads hold several files of one name, each of which starts at 0.
        LogFrames frames = new LogFrames(Long.MAX_VALUE, (file, position, bytes) -> {
            if (wantsContainer.test(file.container())
                    && !complete.contains(file.container())
                    && wantsFile.test(file.name())) {
                deliver(file, position, bytes);
            }
        });
        for (LogAggregationFileController format :
                new LogAggregationFileControllerFactory(hadoop).getConfiguredLogAggregationFileControllerList()) {
            Path folder = format.getRemoteAppLogDir(application, user);
            if (folder.getFileSystem(hadoop).exists(folder)) {
                format.readAggregatedLogs(request, frames);
                break;
            }
        }
        hasFoundLogs |= !frames.containers().isEmpty();
        frames.containers().stream().filter(wantsContainer).forEach(complete::add);
    }

    /** Passes on the part of a run that lies beyond what has been read. */
    private void deliver(LogFile file, long position, byte[] bytes) {
        long known = Math.max(0, position(file) - position);
        if (known < bytes.length) {
            bytesRead += bytes.length - known;
            sink.accept(file, Arrays.copyOfRange(bytes, (int) known, bytes.length));
        }
    }

    private long position(LogFile file) {
        return positions.getOrDefault(file, 0L);
    }
}
