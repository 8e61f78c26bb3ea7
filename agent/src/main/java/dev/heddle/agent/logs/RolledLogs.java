package dev.heddle.agent.logs;

import dev.heddle.agent.files.FreshTokens;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.logaggregation.ContainerLogFileInfo;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this node has uploaded of one container of a running application. For those, {@code yarn logs} asks only the node. */
public final class RolledLogs {
    private static final Logger LOG = LoggerFactory.getLogger(RolledLogs.class);

    private final Configuration hadoop;
    private final LogBundle bundle;
    private final FreshTokens tokens;
    private final ContainerLogsRequest request = new ContainerLogsRequest();

    RolledLogs(Configuration hadoop, NodeId node, LogBundle bundle, FreshTokens tokens, ContainerId container) {
        this.hadoop = hadoop;
        this.bundle = bundle;
        this.tokens = tokens;
        request.setAppId(bundle.application());
        request.setAppOwner(bundle.owner().name());
        request.setContainerId(container.toString());
        request.setNodeId(node.toString());
    }

    /** A name comes once for each time that it was rolled. Nothing, if the store fails: the logs on the node must stay readable. */
    public List<ContainerLogFileInfo> list() {
        try {
            return read(format -> format.readAggregatedLogsMeta(request)).stream()
                    .flatMap(part -> part.getContainerLogMeta().stream())
                    .toList();
        } catch (IOException e) {
            // Hadoop says the same when nothing has been uploaded yet.
            LOG.debug("No uploaded logs of {}: {}", request.getContainerId(), e.toString());
            return List.of();
        }
    }

    /** Writes the first {@code size} bytes of each file of this name, or the last if it is negative, as {@code yarn logs} prints them. */
    public void print(String name, long size, OutputStream out) throws IOException {
        request.setLogTypes(Set.of(name));
        request.setBytes(size);
        read(format -> format.readAggregatedLogs(request, out));
    }

    private interface Reader<T> {
        T read(LogAggregationFileController format) throws IOException;
    }

    private <T> T read(Reader<T> reader) throws IOException {
        LogAggregationFileController format =
                new LogAggregationFileControllerFactory(new Configuration(hadoop)).getFileControllerForWrite();
        try {
            return bundle.owner().actAs(tokens.over(bundle.application(), bundle.tokens()), () -> reader.read(format));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the agent is stopping");
        }
    }
}
