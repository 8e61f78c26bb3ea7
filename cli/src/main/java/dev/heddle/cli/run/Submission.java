package dev.heddle.cli.run;

import static java.util.stream.Collectors.joining;

import dev.heddle.cli.reach.ManagerCall;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Terminal;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** One run's application, as the manager sees it. Closing it kills the application unless that has ended. */
final class Submission implements AutoCloseable {
    private static final String TYPE = "HEDDLE-RUN";
    private static final String TRACEPARENT = "TRACEPARENT";
    private static final int MASTER_MEMORY_MB = 256;

    /** The master is short-lived and mostly asleep: it wants a quick start and a small heap. */
    private static final String MASTER_COMMAND =
            "{{JAVA_HOME}}/bin/java -Xmx96m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.io.tmpdir=tmp"
                    + " -cp '%s/*' %s 1><LOG_DIR>/%s 2><LOG_DIR>/stderr"
                            .formatted(MasterJars.FOLDER, RunMaster.class.getName(), Journal.FILE);

    private final ApplicationClientProtocol manager;
    private final ApplicationId id;
    private volatile boolean hasEnded;

    private Submission(ApplicationClientProtocol manager, ApplicationId id) {
        this.manager = manager;
        this.id = id;
    }

    static Submission submit(RunRequest request, Configuration hadoop) throws IOException {
        ContainerSize.declareTypes();
        MasterOrders orders = MasterOrders.of(request, hadoop);
        ApplicationClientProtocol manager = ManagerCall.proxy(hadoop, ApplicationClientProtocol.class);
        try {
            GetNewApplicationResponse offer = newApplication(manager, hadoop);
            ContainerSize largest = ContainerSize.of(offer.getMaximumResourceCapability());
            request.size().requireWithin(largest);
            ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
            context.setApplicationId(offer.getApplicationId());
            context.setApplicationName(request.name());
            context.setApplicationType(TYPE);
            context.setQueue(request.queue());
            context.setApplicationTags(request.tags());
            context.setResource(Resource.newInstance(MASTER_MEMORY_MB, 1));
            context.setMaxAppAttempts(1); // The command may not be safe to run twice.
            context.setAMContainerSpec(ContainerLaunchContext.newInstance(
                    MasterJars.stage(hadoop),
                    Map.of(
                            MasterOrders.VARIABLE,
                            orders.encode(),
                            TRACEPARENT,
                            Objects.toString(System.getenv(TRACEPARENT), "")),
                    List.of(MASTER_COMMAND),
                    null,
                    JobTokens.forMaster(hadoop),
                    null));
            manager.submitApplication(SubmitApplicationRequest.newInstance(context));
            return new Submission(manager, offer.getApplicationId());
        } catch (YarnException e) {
            throw new Failure("The manager refused the application: " + Failure.messageOf(e));
        }
    }

    private static GetNewApplicationResponse newApplication(ApplicationClientProtocol manager, Configuration hadoop)
            throws YarnException {
        try {
            return manager.getNewApplication(GetNewApplicationRequest.newInstance());
        } catch (IOException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new Failure("The manager at %s does not answer (%s). Start it, or check %s."
                    .formatted(
                            ManagerCall.managers(hadoop).stream()
                                    .map(NetUtils::getHostPortString)
                                    .collect(joining(" or ")),
                            Failure.messageOf(cause),
                            YarnConfiguration.RM_ADDRESS));
        }
    }

    ApplicationId id() {
        return id;
    }

    ApplicationReport report() throws IOException, YarnException {
        ApplicationReport report = manager.getApplicationReport(GetApplicationReportRequest.newInstance(id))
                .getApplicationReport();
        hasEnded = EnumSet.of(YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED)
                .contains(report.getYarnApplicationState());
        return report;
    }

    /** As of the latest report. */
    boolean hasEnded() {
        return hasEnded;
    }

    @Override
    public void close() {
        if (hasEnded) {
            return;
        }
        try {
            manager.forceKillApplication(KillApplicationRequest.newInstance(id));
            Terminal.ERR.println("Killed " + id);
        } catch (IOException | YarnException e) {
            Terminal.ERR.println("%s may still be running: the manager did not take the kill.".formatted(id));
        }
    }
}
