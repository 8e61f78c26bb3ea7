package dev.heddle.manager;

import static dev.heddle.manager.Site.OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.ApplicationsRequestScope;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewReservationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationTimeoutsRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientProtocolTest {
    @TempDir
    static Path folder;

    static Site site;

    @BeforeAll
    static void start() throws IOException {
        site = new Site(
                        folder,
                        "yarn.acl.enable=true",
                        "yarn.admin.acl=boss",
                        "yarn.cluster.max-application-priority=5")
                .queues("""
                        <queue name="root"><aclAdministerApps> </aclAdministerApps><aclSubmitApps> </aclSubmitApps>
                          <queue name="etl"><aclSubmitApps>*</aclSubmitApps></queue>
                          <queue name="adhoc"><aclSubmitApps>ana</aclSubmitApps></queue>
                          <queue name="vault"/>
                        </queue>""")
                .start();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    void aSubmissionIsAcceptedAtOnceSaysWhyItWaitsAndMayBeRepeated() throws Exception {
        ApplicationSubmissionContext submission = site.submission("etl");
        submission.setUnmanagedAM(false);
        ApplicationReport report = site.report(site.submit(submission));
        assertThat(report.getYarnApplicationState()).isEqualTo(YarnApplicationState.ACCEPTED);
        assertThat(report.getQueue()).isEqualTo("root.etl");
        assertThat(report.getDiagnostics()).contains("No agent has registered");
        assertThat(report.getAMRMToken()).isNull();

        submission.setApplicationName("again");
        assertThat(site.report(site.submit(submission)).getName()).isEqualTo("job");
    }

    @Test
    void aMasterAboveTheMaximumIsRefusedAndLeavesNothing() throws Exception {
        ApplicationSubmissionContext submission = site.submission("etl");
        submission.setUnmanagedAM(false);
        submission.setAMContainerResourceRequests(
                List.of(ResourceRequest.newInstance(Priority.UNDEFINED, "*", Resource.newInstance(9000, 1), 1)));
        assertThatThrownBy(() -> site.submit(submission))
                .isInstanceOf(InvalidResourceRequestException.class)
                .hasMessageContainingAll("9000 MB", "8 GB", "yarn.scheduler.maximum-allocation-mb");
        assertThatThrownBy(() -> site.report(submission.getApplicationId()))
                .isInstanceOf(ApplicationNotFoundException.class)
                .hasMessageContaining("No such application");
    }

    @Test
    void aQueuesRefusalIsInTheDiagnosticsOfAFailedApplication() throws Exception {
        ApplicationReport report = site.report(site.submit("vault"));
        assertThat(report.getYarnApplicationState()).isEqualTo(YarnApplicationState.FAILED);
        assertThat(report.getDiagnostics()).contains("ana may not submit to queue root.vault");
    }

    @Test
    void anIdMintedElsewhereIsAccepted() throws Exception {
        ApplicationSubmissionContext submission = site.submission("etl");
        submission.setApplicationId(ApplicationId.newInstance(42, 7));
        assertThat(site.report(site.submit(submission)).getApplicationId()).hasToString("application_42_0007");
    }

    @Test
    void aStrangerSeesABlankReportAndCannotKill() throws Exception {
        ApplicationId id = site.submit("etl");
        ApplicationClientProtocol stranger = site.client("eve");
        ApplicationReport seen = stranger.getApplicationReport(GetApplicationReportRequest.newInstance(id))
                .getApplicationReport();
        assertThat(seen.getTrackingUrl()).isEqualTo("N/A");
        assertThat(seen.getAMRMToken()).isNull();
        assertThatThrownBy(() -> stranger.forceKillApplication(KillApplicationRequest.newInstance(id)))
                .hasMessageContaining("eve may not");

        assertThat(site.client("boss")
                        .forceKillApplication(KillApplicationRequest.newInstance(id))
                        .getIsKillCompleted())
                .isTrue();
        assertThat(site.report(id).getDiagnostics()).contains("killed by user boss");
    }

    @Test
    void queuePriorityAndLifetimeCanBeChanged() throws Exception {
        ApplicationId id = site.submit("etl");
        ApplicationClientProtocol client = site.client();
        client.moveApplicationAcrossQueues(MoveApplicationAcrossQueuesRequest.newInstance(id, "adhoc"));
        client.updateApplicationPriority(UpdateApplicationPriorityRequest.newInstance(id, Priority.newInstance(9)));
        client.updateApplicationTimeouts(UpdateApplicationTimeoutsRequest.newInstance(
                id, Map.of(ApplicationTimeoutType.LIFETIME, "2999-01-01T01:00:00.000+0100")));
        assertThatThrownBy(() ->
                        client.moveApplicationAcrossQueues(MoveApplicationAcrossQueuesRequest.newInstance(id, "vault")))
                .hasMessageContaining("may not submit");

        ApplicationReport report = site.report(id);
        assertThat(report.getQueue()).isEqualTo("root.adhoc");
        assertThat(report.getPriority().getPriority()).isEqualTo(5);
        assertThat(report.getApplicationTimeouts()
                        .get(ApplicationTimeoutType.LIFETIME)
                        .getExpiryTime())
                .isEqualTo("2999-01-01T00:00:00.000+0000");
    }

    @Test
    void listsAreFiltered() throws Exception {
        ApplicationSubmissionContext submission = site.submission("adhoc");
        submission.setApplicationType("Rare");
        submission.setApplicationTags(Set.of("Nightly"));
        ApplicationId id = site.submit(submission);
        site.submit("etl");

        GetApplicationsRequest request = GetApplicationsRequest.newInstance(Set.of("RARE"));
        request.setApplicationTags(Set.of("nightly", "other"));
        request.setQueues(Set.of("adhoc"));
        assertThat(site.client().getApplications(request).getApplicationList())
                .extracting(ApplicationReport::getApplicationId)
                .containsExactly(id);
        assertThat(site.client("eve")
                        .getApplications(GetApplicationsRequest.newInstance(ApplicationsRequestScope.VIEWABLE))
                        .getApplicationList())
                .isEmpty();
    }

    @Test
    void queuesAreReportedAndAnUnknownOneIsNull() throws Exception {
        ApplicationClientProtocol client = site.client();
        assertThat(client.getQueueInfo(GetQueueInfoRequest.newInstance("root", false, true, true))
                        .getQueueInfo()
                        .getChildQueues())
                .extracting(QueueInfo::getQueuePath)
                .contains("root.etl", "root.adhoc");
        assertThat(client.getQueueInfo(GetQueueInfoRequest.newInstance("elt", false, false, false))
                        .getQueueInfo())
                .isNull();
    }

    @Test
    void aCallThatIsNotSupportedSaysSo() {
        assertThatThrownBy(() -> site.client(OPERATOR).getNewReservation(GetNewReservationRequest.newInstance()))
                .isInstanceOf(YarnException.class)
                .hasMessageContaining("does not support getNewReservation");
    }
}
