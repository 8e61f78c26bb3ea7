package dev.heddle.api;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What the console needs beyond {@link Operations}, for its pages and for YARN's REST routes. The same rules hold. None of it is
 * served under {@code /api/v1} but the logs, so its records are not public. A change returns once it is stored.
 */
public interface Management extends Operations {
    Vitals vitals();

    Vitals.Software software();

    /** The applications in memory, of these types or else of all. */
    Map<ApplicationView.State, Long> countByState(Set<String> types);

    /** The cluster's totals over the latest span of time, oldest first, at most a few hundred. */
    List<Vitals.Sample> samples(Duration span);

    /** What an operator should look at, the newest first. */
    List<Notice> notices();

    /** The earliest of an application's containers that went wrong by themselves. */
    List<ContainerView> failures(String applicationId, int limit);

    /** In outline for a caller that may not view it, where {@link #application} refuses. */
    ApplicationView summary(String applicationId);

    ContainerView container(String id);

    /** The live ones. */
    List<ContainerView> containersOn(String nodeId);

    /** Returns when there are no more lines, or none will come. */
    void logs(String applicationId, LogQuery query, LogLines.Sink sink) throws IOException;

    /** Where the application's shipped lines can be searched, if they can. */
    Optional<String> logSearch(ApplicationView application);

    /** It is recorded. */
    ShellTicket openShell(String containerId);

    List<ShellVisit> shellVisits(String applicationId);

    Launch.Offer newApplication();

    /**
     * Submits an application.
     *
     * @param owner counts only from a caller with the operator's token, who may submit in anybody's name
     * @param traceparent the request's header of that name, or empty
     */
    void submit(Launch launch, @Nullable String owner, String traceparent);

    /** The note, if there is one, goes into its diagnostics. */
    ApplicationView kill(String applicationId, String note);

    void move(String applicationId, String queue);

    void setPriority(String applicationId, int priority);

    void setDeadline(String applicationId, long atMillis);

    /** For administrators. It has no targets unless the site names a fleet. */
    FleetView fleet();

    Labels labels();

    /** Each name says whether the label is exclusive. */
    void addLabels(Map<String, Boolean> labels);

    void removeLabels(Set<String> labels);

    /** By {@code host} or {@code host:port}. An empty label takes a node's own away. */
    void labelNodes(Map<String, String> labels);

    /** Declares what a node offers; null for what its agent says. A type that the size lacks stays as it is. */
    void resize(String nodeId, @Nullable Size capacity);

    /** For a route to call before it reads a body that only an administrator may send. */
    void requireAdministrator(String subject);

    /** For administrators. */
    QueuesInForce queuesInForce();

    /** Of the queues in force. */
    long queuesVersion();

    boolean hasFairQueues();

    /** Puts another text in the file's place, unless the queues have changed since that version. */
    void replaceQueues(QueueDraft draft, long version);

    /** The Capacity scheduler's keys. Refused if the queues are of another kind. */
    SortedMap<String, String> capacitySettings();

    /** The file that has just these keys. */
    QueueDraft capacityDraft(Map<String, String> settings);

    /**
     * The queue file that the manager works by.
     *
     * @param edited whether it has been changed here since the site's file was imported
     * @param draft for a site with no file, a Fair file to start from
     */
    record QueuesInForce(QueueDraft draft, long version, boolean edited) {}

    /**
     * The labels, and where they are.
     *
     * @param exclusive for each label, whether its nodes take only work that asks for it
     * @param byNode by {@code host} or {@code host:port}, those that have yet to register included
     */
    record Labels(SortedMap<String, Boolean> exclusive, SortedMap<String, String> byNode) {}

    /** Somebody asked for a shell. The refusal is empty if it was allowed. */
    record ShellVisit(String container, String user, String from, long atMillis, String refusal) {}
}
