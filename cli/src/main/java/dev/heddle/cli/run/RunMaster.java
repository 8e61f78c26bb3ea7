package dev.heddle.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cli.shell.Backoff;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Logging;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.logs.ContainerLogs;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.jspecify.annotations.Nullable;

/**
 * The master of {@code heddle run}. On one thread, it asks for the containers, starts the command once in each, and
 * ends when all have. Its standard output is the {@link Journal}.
 */
public final class RunMaster {
    private static final Pattern OWN_LOGS = Pattern.compile("https?://([^/]+)/node/containerlogs/(container_\\w+)/.*");
    private static final int MAX_FAILURES_NAMED = 10;

    private final MasterOrders orders;
    private final Configuration hadoop;
    private final ApplicationMasterProtocol manager;
    private final Launcher launcher;
    private final Map<ContainerId, Task> running = new HashMap<>();
    private final Set<ContainerId> toRelease = new HashSet<>();
    private final List<String> failures = new ArrayList<>();
    private int granted;
    private int responseId;
    private boolean askChanged = true;

    private record Task(int index, NodeId node) {}

    private RunMaster(MasterOrders orders, Configuration hadoop) throws IOException {
        this.orders = orders;
        this.hadoop = hadoop;
        this.manager = ClientRMProxy.createRMProxy(hadoop, ApplicationMasterProtocol.class);
        this.launcher = new Launcher(orders, hadoop);
    }

    public static void main(String[] args) throws IOException, YarnException, InterruptedException {
        Logging.warningsOnly();
        MasterOrders orders = MasterOrders.decode(System.getenv(MasterOrders.VARIABLE));
        Configuration hadoop = new YarnConfiguration();
        orders.settings().forEach(hadoop::set);
        UserGroupInformation.setConfiguration(hadoop);
        SecurityUtil.setConfiguration(hadoop);
        ContainerSize.declareTypes();
        new RunMaster(orders, hadoop).run();
    }

    /** The master's page is that of its own logs, which tells the client where the journal is. */
    private String page() {
        return "%s://%s:%s/node/containerlogs/%s/%s"
                .formatted(
                        YarnConfiguration.useHttps(hadoop) ? "https" : "http",
                        System.getenv("NM_HOST"),
                        System.getenv("NM_HTTP_PORT"),
                        System.getenv("CONTAINER_ID"),
                        URLEncoder.encode(System.getenv("USER"), UTF_8));
    }

    static Optional<ContainerLogs> logsAt(@Nullable String page) {
        return Optional.ofNullable(page)
                .map(OWN_LOGS::matcher)
                .filter(Matcher::matches)
                .map(match -> new ContainerLogs(match.group(2), match.group(1)));
    }

    private void run() throws IOException, YarnException, InterruptedException {
        register();
        Backoff backoff = new Backoff();
        try {
            while (true) {
                boolean hadNews = exchange();
                if (granted == orders.count() && running.isEmpty()) {
                    break;
                }
                backoff.pause(hadNews);
            }
        } catch (InvalidResourceRequestException e) {
            finish(FinalApplicationStatus.FAILED, Failure.messageOf(e));
            return;
        }
        if (failures.isEmpty()) {
            finish(FinalApplicationStatus.SUCCEEDED, "");
        } else {
            finish(
                    FinalApplicationStatus.FAILED,
                    "%d of %d containers failed.\n%s"
                            .formatted(
                                    failures.size(),
                                    orders.count(),
                                    failures.stream().limit(MAX_FAILURES_NAMED).collect(Collectors.joining("\n"))));
        }
    }

    private void register() throws IOException, YarnException {
        launcher.remember(manager.registerApplicationMaster(
                        RegisterApplicationMasterRequest.newInstance(System.getenv("NM_HOST"), -1, page()))
                .getNMTokensFromPreviousAttempts());
        responseId = 0;
        askChanged = true;
    }

    /** Makes one call to the manager, acts on the reply, and says whether it held anything. */
    private boolean exchange() throws IOException, YarnException {
        List<ResourceRequest> ask = askChanged
                ? List.of(ResourceRequest.newInstance(
                        Priority.newInstance(0),
                        ResourceRequest.ANY,
                        orders.size().toWire(),
                        orders.count() - granted))
                : List.of();
        float progress = (float) (granted - running.size()) / orders.count();
        AllocateResponse reply;
        try {
            reply = manager.allocate(
                    AllocateRequest.newInstance(responseId, progress, ask, List.copyOf(toRelease), null));
        } catch (ApplicationMasterNotRegisteredException e) {
            register(); // The manager has restarted.
            return true;
        }
        responseId = reply.getResponseId();
        askChanged = false;
        toRelease.clear();
        if (reply.getAMRMToken() != null) {
            // Stored under the empty service that it comes with, it replaces the old token.
            Token<TokenIdentifier> token = ConverterUtils.convertFromYarn(reply.getAMRMToken(), (Text) null);
            UserGroupInformation.getCurrentUser().addToken(token);
            token.setService(ClientRMProxy.getAMRMTokenService(hadoop));
        }
        launcher.remember(reply.getNMTokens());
        reply.getAllocatedContainers().forEach(this::use);
        reply.getCompletedContainersStatuses().forEach(this::settle);
        reply.getUpdatedNodes().stream()
                .filter(node -> node.getNodeState() == NodeState.LOST)
                .forEach(node -> releaseAllOn(node.getNodeId()));
        return !reply.getAllocatedContainers().isEmpty()
                || !reply.getCompletedContainersStatuses().isEmpty();
    }

    private void use(Container container) {
        askChanged = true;
        if (granted == orders.count()) {
            // A manager may grant more than was asked while a lower count is on its way.
            toRelease.add(container.getId());
            return;
        }
        int index = granted++;
        try {
            launcher.launch(container, index);
            running.put(container.getId(), new Task(index, container.getNodeId()));
            Terminal.OUT.println(Journal.started(container));
        } catch (IOException | YarnException e) {
            toRelease.add(container.getId());
            failures.add("%s (index %d) did not start on %s: %s"
                    .formatted(container.getId(), index, container.getNodeId(), Failure.messageOf(e)));
        }
    }

    /** A manager that restarted never knew what ran on a node that was lost meanwhile. A release makes it report their end. */
    private void releaseAllOn(NodeId node) {
        running.forEach((container, task) -> {
            if (task.node().equals(node)) {
                toRelease.add(container);
            }
        });
    }

    private void settle(ContainerStatus status) {
        Task task = running.remove(status.getContainerId());
        if (task == null) {
            return;
        }
        Terminal.OUT.println(Journal.ended(status.getContainerId()));
        String container = "%s (index %d)".formatted(status.getContainerId(), task.index());
        if (status.getExitStatus() > 0) {
            // The node's diagnostics would quote output that the user has just seen.
            failures.add("%s exited with status %d.".formatted(container, status.getExitStatus()));
        } else if (status.getExitStatus() < 0) {
            failures.add("%s was stopped with status %d: %s"
                    .formatted(
                            container,
                            status.getExitStatus(),
                            status.getDiagnostics().strip()));
        }
    }

    private void finish(FinalApplicationStatus outcome, String diagnostics)
            throws IOException, YarnException, InterruptedException {
        FinishApplicationMasterRequest request =
                FinishApplicationMasterRequest.newInstance(outcome, diagnostics, page());
        Backoff backoff = new Backoff();
        while (true) {
            try {
                if (manager.finishApplicationMaster(request).getIsUnregistered()) {
                    return;
                }
            } catch (ApplicationMasterNotRegisteredException e) {
                register();
            }
            backoff.pause(false);
        }
    }
}
