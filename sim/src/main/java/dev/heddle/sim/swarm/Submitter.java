package dev.heddle.sim.swarm;

import dev.heddle.sim.SimulationException;
import dev.heddle.sim.rpc.Connection;
import dev.heddle.sim.rpc.Loop;
import dev.heddle.sim.rpc.Method;
import dev.heddle.sim.rpc.Port;
import dev.heddle.sim.rpc.Refusal;
import dev.heddle.sim.rpc.Reply;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.YarnApplicationStateProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.KillApplicationRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SubmitApplicationRequestProto;

/** The users' side of a swarm: it submits applications, and fetches the tokens of their masters. */
final class Submitter {
    private static final Method NEW_ID = new Method(ApplicationClientProtocolPB.class, "getNewApplication");
    private static final Method SUBMIT = new Method(ApplicationClientProtocolPB.class, "submitApplication");
    private static final Method REPORT = new Method(ApplicationClientProtocolPB.class, "getApplicationReport");
    private static final Method KILL = new Method(ApplicationClientProtocolPB.class, "forceKillApplication");
    private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private final Loop loop;
    private final Port port;
    private final Map<String, Connection> byUser = new HashMap<>();
    private final Map<ApplicationIdProto, Connection> live = new LinkedHashMap<>();
    private final Turnstile turnstile = new Turnstile();
    private boolean killing;

    Submitter(Loop loop, Port port) {
        this.loop = loop;
        this.port = port;
    }

    /** Calls back with the first report that holds the master's token. */
    void submit(Application application, Consumer<ApplicationReportProto> admitted) {
        Connection connection = byUser.computeIfAbsent(application.user(), user -> new Connection(loop, port, user));
        turnstile.enter(() -> connection.call(
                NEW_ID,
                GetNewApplicationRequestProto.getDefaultInstance(),
                Reply.of(
                        reply -> {
                            ApplicationIdProto id = reply.as(GetNewApplicationResponseProto.parser())
                                    .getApplicationId();
                            connection.call(
                                    SUBMIT,
                                    request(id, application),
                                    Reply.of(
                                            accepted -> {
                                                live.put(id, connection);
                                                turnstile.leave();
                                                awaitToken(connection, id, FIRST_PAUSE, admitted);
                                                if (killing) {
                                                    kill(id, connection);
                                                }
                                            },
                                            this::refused));
                        },
                        this::refused)));
    }

    void forget(ApplicationIdProto id) {
        live.remove(id);
    }

    /** Also those that are being submitted just now. */
    void killAll() {
        killing = true;
        turnstile.turnAwayTheWaiting();
        live.forEach(this::kill);
    }

    boolean isIdle() {
        return turnstile.pending() == 0;
    }

    private void kill(ApplicationIdProto id, Connection connection) {
        KillApplicationRequestProto request = KillApplicationRequestProto.newBuilder()
                .setApplicationId(id)
                .setDiagnostics("The swarm has ended.")
                .build();
        turnstile.enter(() -> connection.call(KILL, request, Reply.of(reply -> turnstile.leave(), this::refused)));
    }

    private void refused(Refusal refusal) {
        turnstile.leave();
        throw refusal.fatal();
    }

    private static SubmitApplicationRequestProto request(ApplicationIdProto id, Application application) {
        return SubmitApplicationRequestProto.newBuilder()
                .setApplicationSubmissionContext(ApplicationSubmissionContextProto.newBuilder()
                        .setApplicationId(id)
                        .setApplicationName(application.name())
                        .setApplicationType("SWARM")
                        .setQueue(application.queue())
                        .setUnmanagedAm(true)
                        .setAmContainerSpec(ContainerLaunchContextProto.getDefaultInstance()))
                .build();
    }

    private void awaitToken(
            Connection connection, ApplicationIdProto id, Duration pause, Consumer<ApplicationReportProto> admitted) {
        connection.call(
                REPORT,
                GetApplicationReportRequestProto.newBuilder()
                        .setApplicationId(id)
                        .build(),
                reply -> {
                    ApplicationReportProto report =
                            reply.as(GetApplicationReportResponseProto.parser()).getApplicationReport();
                    YarnApplicationStateProto state = report.getYarnApplicationState();
                    if (killing) {
                        return;
                    }
                    if (state == YarnApplicationStateProto.FAILED || state == YarnApplicationStateProto.KILLED) {
                        throw new SimulationException("The manager did not take %s: %s"
                                .formatted(
                                        report.getName(),
                                        report.getDiagnostics().strip()));
                    } else if (report.hasAmRmToken()) {
                        admitted.accept(report);
                    } else {
                        Duration longer = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
                        loop.after(pause, () -> awaitToken(connection, id, longer, admitted));
                    }
                });
    }
}
