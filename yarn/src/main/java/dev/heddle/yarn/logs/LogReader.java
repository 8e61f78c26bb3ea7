package dev.heddle.yarn.logs;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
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
    /** An agent may delete a log a moment before its upload becomes visible. */
    private static final Duration UPLOAD_GAP = Duration.ofSeconds(1);

    /** How long an agent that cannot be reached is left alone, so that it delays the others' logs only once. */
    private static final Duration AGENT_REST = Duration.ofSeconds(5);

    private final Configuration hadoop;
    private final AgentClient agents;
    private final ApplicationId application;
    private final String user;
    private final LogChoice choice;
    private final LogSink sink;
    private final boolean aggregates;
    private final boolean rolls;
    private final Map<String, Cursors> cursors = new HashMap<>();
    private final Set<String> complete = new HashSet<>();
    private final Set<LogFrames.Header> rolled = new HashSet<>();
    private final Map<String, Instant> resting = new TreeMap<>();
    private final Map<String, String> refusals = new HashMap<>();
    private long tailBytes;
    private long bytesRead;
    private boolean hasFoundLogs;

    public LogReader(
            Configuration hadoop,
            AgentClient agents,
            ApplicationId application,
            String user,
            LogChoice choice,
            LogSink sink) {
        this.hadoop = hadoop;
        this.agents = agents;
        this.application = application;
        this.user = user;
        this.choice = choice;
        this.sink = sink;
        tailBytes = choice.tailBytes();
        aggregates = hadoop.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false);
        rolls = aggregates
                && hadoop.getLong(YarnConfiguration.NM_LOG_AGGREGATION_ROLL_MONITORING_INTERVAL_SECONDS, -1) > 0;
    }

    public long bytesRead() {
        return bytesRead;
    }

    /** Whether any container had one of the chosen logs, even an empty one. */
    public boolean hasFoundLogs() {
        return hasFoundLogs;
    }

    /** The agents that did not answer when last asked. */
    public Set<String> silentAgents() {
        return resting.keySet();
    }

    /** Why one of the {@link #silentAgents} would not answer, if it said. */
    public Optional<String> refusal() {
        return resting.keySet().stream()
                .flatMap(agent -> Stream.ofNullable(refusals.get(agent)))
                .findFirst();
    }

    /** Whatever file is found from now on is new, and is read from its beginning whatever the tail. */
    public void caughtUp() {
        tailBytes = Long.MAX_VALUE;
    }

    /** Reads what rolling uploads have taken from the agents so far, for an application that still runs. */
    public void readRolled() throws IOException {
        if (rolls) {
            readAggregated(container -> true);
        }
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
            refusals.remove(logs.agent());
            AgentLogs agent = new AgentLogs(agents, logs);
            List<AgentLogs.Listed> listing = agent.list();
            Map<AgentLogs.Listed, Cursor> wanted = cursorsOf(logs.container()).onAgent(listing, tailBytes);
            hasFoundLogs |= !wanted.isEmpty();
            boolean hasAll = !listing.isEmpty();
            for (Map.Entry<AgentLogs.Listed, Cursor> file : wanted.entrySet()) {
                try {
                    agent.read(file.getKey(), file.getValue());
                } catch (FileNotFoundException movedMeanwhile) {
                    hasAll = false;
                }
            }
            if (hasEnded && hasAll) {
                complete(logs.container());
            }
        } catch (FileNotFoundException e) {
            // Not there yet, or not any more: a later poll or the aggregated files will have them.
        } catch (IOException e) {
            resting.put(logs.agent(), Instant.now().plus(AGENT_REST));
            if (e instanceof AccessControlException) {
                refusals.put(logs.agent(), String.valueOf(e.getMessage()));
            }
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
        Set<String> uploaded = aggregates ? readAggregated(wantsContainer) : Set.of();
        if (!rolls) {
            // A rolling upload may hold only some of a container's files.
            uploaded.forEach(this::complete);
        }
        resting.clear();
        known.forEach(logs -> poll(logs, true));
        if (aggregates && !incomplete(known).isEmpty()) {
            Thread.sleep(UPLOAD_GAP.toMillis());
            readAggregated(wantsContainer).forEach(this::complete);
        }
        List<ContainerLogs> missing = incomplete(known);
        resting.keySet().retainAll(missing.stream().map(ContainerLogs::agent).toList());
        return missing;
    }

    public List<ContainerLogs> incomplete(Collection<ContainerLogs> containers) {
        return containers.stream()
                .filter(logs -> !complete.contains(logs.container()))
                .toList();
    }

    private void complete(String container) {
        complete.add(container);
        cursors.remove(container);
    }

    private Cursors cursorsOf(String container) {
        return cursors.computeIfAbsent(
                container,
                unused -> new Cursors(container, choice.files(), (file, bytes) -> {
                    bytesRead += bytes.length;
                    sink.accept(file, bytes);
                }));
    }

    /** Returns the wanted containers that had a log there, even an empty one. */
    private Set<String> readAggregated(Predicate<String> wantsContainer) throws IOException {
        ContainerLogsRequest request = new ContainerLogsRequest();
        request.setAppId(application);
        request.setAppOwner(user);
        request.setContainerId(choice.container());
        request.setBytes(Long.MAX_VALUE);
        Set<String> found = new HashSet<>();
        Set<LogFrames.Header> seenBefore = Set.copyOf(rolled);
        LogFrames frames = new LogFrames(Long.MAX_VALUE, header -> {
            String container = header.file().container();
            if (!wantsContainer.test(container) || complete.contains(container)) {
                return Optional.empty();
            }
            found.add(container);
            if (!choice.files().test(header.file().name()) || seenBefore.contains(header)) {
                return Optional.empty();
            }
            if (rolls) {
                rolled.add(header);
            }
            hasFoundLogs = true;
            return Optional.of(cursorsOf(container).inUpload(header.file().name(), header.length(), tailBytes)::offer);
        });
        for (LogAggregationFileController format :
                new LogAggregationFileControllerFactory(hadoop).getConfiguredLogAggregationFileControllerList()) {
            for (Path folder : List.of(
                    format.getRemoteAppLogDir(application, user), format.getOlderRemoteAppLogDir(application, user))) {
                FileSystem store = folder.getFileSystem(hadoop);
                // A node makes the folder before it uploads, and IFile's reader fails on an empty one.
                if (store.exists(folder) && store.listStatusIterator(folder).hasNext()) {
                    format.readAggregatedLogs(request, frames);
                    return found;
                }
            }
        }
        return found;
    }
}
