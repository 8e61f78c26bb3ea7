package dev.heddle.manager.logs;

import dev.heddle.api.ApiException;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Operations;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.logs.AgentClient;
import dev.heddle.yarn.security.Tls;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hadoop.conf.Configuration;

/** The logs that the console is sending. Each is read on its caller's thread, and any number of threads may call. */
public final class LogStreams {
    /** Each keeps one of the console's threads, so they must leave enough for everything else. */
    public static final int MAX_STREAMS = 24;

    private final Configuration hadoop;
    private final Optional<SSLContext> tls;
    private final Semaphore streams = new Semaphore(MAX_STREAMS);

    public LogStreams(Settings site) {
        hadoop = site.hadoop();
        tls = Tls.client(site);
    }

    /** For one stream. */
    public AgentClient agentsFor(String user, Supplier<Optional<String>> passes) {
        return new AgentClient(hadoop, tls, user, passes);
    }

    /**
     * Returns once the sink has every line.
     *
     * @throws ApiException for what cannot be served. That an agent did not answer is said after the others' lines.
     * @throws IOException if the sink threw it, or the thread was interrupted
     */
    public void read(Operations cluster, AgentClient agents, String applicationId, LogQuery query, LogLines.Sink sink)
            throws IOException {
        if (!streams.tryAcquire()) {
            throw new ApiException(
                    ApiException.Code.UNAVAILABLE,
                    "The manager is sending %d logs already, which is the limit. Try again soon, or use heddle logs."
                            .formatted(MAX_STREAMS));
        }
        try {

            Optional<String> silence = ApplicationLogs.read(hadoop, agents, cluster, applicationId, query, sink);
            if (silence.isPresent()) {
                throw new ApiException(ApiException.Code.UNAVAILABLE, silence.get());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the manager is stopping");
        } finally {
            streams.release();
        }
    }
}
