package dev.heddle.api;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that an operator can see of a cluster or do to it. The manager implements it, the console serves it, and
 * {@link ApiClient} implements it again on the far side of HTTP.
 *
 * <p>Many threads call at once, and a call may wait briefly. Every method throws {@link ApiException} for a request
 * that it cannot serve. Each serves one caller, with that caller's rights. An id is any text that a user
 * typed: one that is malformed is simply not found.
 */
public interface Operations {
    ClusterView cluster();

    /** The applications that match, newest first, those in history included. One that the caller may not view is in outline. */
    Page<ApplicationView> applications(ApplicationFilter filter, PageRequest page);

    ApplicationDetail application(String id);

    /** An application's live containers and the ended ones that are still remembered, oldest first. */
    Page<ContainerView> containers(String applicationId, PageRequest page);

    /** Nodes in every state, in the order of their ids. */
    Page<NodeView> nodes(PageRequest page);

    NodeView node(String id);

    /** The root of the queue tree. */
    QueueView queues();

    Why why(String applicationId);

    /** What an autoscaler needs to know of a partition; the default one has the empty name. It may be half a second old. */
    Demand demand(String partition);

    /**
     * What containers use now.
     *
     * @param applicationId null for all
     * @param limit on the rows of each list
     */
    Usage usage(@Nullable String applicationId, int limit);

    /**
     * The size that a recurring job needs.
     *
     * @param name its tag, or the name or id of one of its runs
     * @param user null if only one user has such a job
     */
    Advice advice(String name, @Nullable String user);

    /**
     * Who caused a job, and what it has caused.
     *
     * @param subject an application, a container, a query or a trace; or a line of HDFS's audit log, its caller context or its client name
     */
    Trace trace(String subject);

    /** Changes nothing. On a large cluster it may take most of a minute. */
    Plan plan(QueueDraft draft);

    /**
     * Kills an application and returns once that is stored. One that has already ended stays as it is.
     *
     * @return the application as it is afterwards
     */
    ApplicationView kill(String applicationId);

    /**
     * Stops a node from taking new work, and returns once that is stored. It leaves when it holds nothing that is still
     * needed, or when the timeout has passed. Draining it again replaces the timeout.
     *
     * @param timeout null for the site's default
     */
    NodeView drain(String nodeId, @Nullable Duration timeout);

    /** Lets a node that is draining, or was drained, take work again. Any other stays as it is. */
    NodeView cancelDrain(String nodeId);

    /** The caller's access tokens, or everybody's for a named administrator, oldest first. */
    Page<AccessToken> accessTokens(PageRequest page);

    /**
     * Makes an access token, and returns once it is stored.
     *
     * @param user null for the caller. Only a named administrator may give another.
     * @param life null for the usual
     */
    AccessToken.Issued issueAccessToken(String name, @Nullable String user, @Nullable Duration life);

    AccessToken revokeAccessToken(String id);

    /** In a view over several clusters, those that some answer so far has had to leave out. */
    default List<Gap> gaps() {
        return List.of();
    }
}
