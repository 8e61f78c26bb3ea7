package dev.heddle.router.web;

import dev.heddle.api.AccessToken;
import dev.heddle.api.Advice;
import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Demand;
import dev.heddle.api.FleetView;
import dev.heddle.api.Launch;
import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.api.Management;
import dev.heddle.api.NodeView;
import dev.heddle.api.Notice;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import dev.heddle.api.ShellTicket;
import dev.heddle.api.Size;
import dev.heddle.api.Trace;
import dev.heddle.api.Usage;
import dev.heddle.api.Vitals;
import dev.heddle.api.Why;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** All that YARN's client protocol has no call for. */
abstract class StockLimits implements Management {
    private static final String RMADMIN = "Use yarn rmadmin there.";
    private static final String MEASURES = "It does not measure what containers use.";
    private static final String NO_TOKENS = "It has no access tokens.";
    private static final String QUEUE_FILE = "Edit its queue file, and run yarn rmadmin -refreshQueues there.";

    static ApiException cannot(String way) {
        return new ApiException(
                ApiException.Code.UNSUPPORTED, "This cluster is stock YARN, which cannot do this. " + way);
    }

    @Override
    public Why why(String applicationId) {
        throw cannot("See the application's diagnostics.");
    }

    @Override
    public Demand demand(String partition) {
        throw cannot("Only Heddle's manager serves an autoscaler.");
    }

    @Override
    public Usage usage(@Nullable String applicationId, int limit) {
        throw cannot(MEASURES);
    }

    @Override
    public Advice advice(String name, @Nullable String user) {
        throw cannot(MEASURES);
    }

    @Override
    public Trace trace(String subject) {
        throw cannot("It does not record who caused a job.");
    }

    @Override
    public Plan plan(QueueDraft draft) {
        throw cannot(QUEUE_FILE);
    }

    @Override
    public NodeView drain(String nodeId, @Nullable Duration timeout) {
        throw cannot(RMADMIN);
    }

    @Override
    public NodeView cancelDrain(String nodeId) {
        throw cannot(RMADMIN);
    }

    @Override
    public Page<AccessToken> accessTokens(PageRequest page) {
        throw cannot(NO_TOKENS);
    }

    @Override
    public AccessToken.Issued issueAccessToken(String name, @Nullable String user, @Nullable Duration life) {
        throw cannot(NO_TOKENS);
    }

    @Override
    public AccessToken revokeAccessToken(String id) {
        throw cannot(NO_TOKENS);
    }

    @Override
    public List<Vitals.Sample> samples(Duration span) {
        throw cannot("It keeps no figures for charts.");
    }

    @Override
    public List<ContainerView> failures(String applicationId, int limit) {
        throw cannot("It forgets containers as they end.");
    }

    @Override
    public List<ContainerView> containersOn(String nodeId) {
        throw cannot("See the node's own page.");
    }

    @Override
    public void logs(String applicationId, LogQuery query, LogLines.Sink sink) {
        throw cannot("Use yarn logs there.");
    }

    @Override
    public ShellTicket openShell(String containerId) {
        throw cannot("Only Heddle's agents offer shells.");
    }

    @Override
    public Launch.Offer newApplication() {
        throw cannot("The router gives the ids.");
    }

    @Override
    public void addLabels(Map<String, Boolean> labels) {
        throw cannot(RMADMIN);
    }

    @Override
    public void removeLabels(Set<String> labels) {
        throw cannot(RMADMIN);
    }

    @Override
    public void labelNodes(Map<String, String> labels) {
        throw cannot(RMADMIN);
    }

    @Override
    public void resize(String nodeId, @Nullable Size capacity) {
        throw cannot(RMADMIN);
    }

    @Override
    public void requireAdministrator(String subject) {
        throw cannot(RMADMIN);
    }

    @Override
    public QueuesInForce queuesInForce() {
        throw cannot(QUEUE_FILE);
    }

    @Override
    public long queuesVersion() {
        throw cannot(QUEUE_FILE);
    }

    @Override
    public void replaceQueues(QueueDraft draft, long version) {
        throw cannot(QUEUE_FILE);
    }

    @Override
    public SortedMap<String, String> capacitySettings() {
        throw cannot(QUEUE_FILE);
    }

    @Override
    public QueueDraft capacityDraft(Map<String, String> settings) {
        throw cannot(QUEUE_FILE);
    }

    // It has none of these, so each answer is whole.

    @Override
    public List<Notice> notices() {
        return List.of();
    }

    @Override
    public Optional<String> logSearch(ApplicationView application) {
        return Optional.empty();
    }

    @Override
    public List<ShellVisit> shellVisits(String applicationId) {
        return List.of();
    }

    @Override
    public FleetView fleet() {
        return FleetView.NONE;
    }
}
