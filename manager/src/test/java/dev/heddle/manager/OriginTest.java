package dev.heddle.manager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Trace;
import dev.heddle.cluster.model.Origin;
import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.CallerContext;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginTest {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String HIVE_QUERY = "hive_20260101120000_0a1b2c3d-1111-2222-3333-444455556666";

    @TempDir
    static Path folder;

    private static Site site;

    @BeforeAll
    static void start() throws IOException {
        site = new Site(folder, "hadoop.proxyuser.hive.hosts=*", "hadoop.proxyuser.hive.users=*").start();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @AfterEach
    void clearContext() {
        CallerContext.setCurrent(null);
    }

    private static ApplicationId submit(String context, String... tags) throws Exception {
        ApplicationSubmissionContext submission = site.submission("");
        submission.setApplicationTags(Set.of(tags));
        CallerContext.setCurrent(new CallerContext.Builder(
                        context.replace("SELF", submission.getApplicationId().toString()))
                .build());
        return site.submit(submission);
    }

    private static ApplicationId submitFrom(ContainerId container) throws Exception {
        ApplicationSubmissionContext submission = site.submission("");
        Credentials credentials = new Credentials();
        credentials.addSecretKey(
                new Text(Secrets.CONTAINER_SECRET), container.toString().getBytes(UTF_8));
        submission
                .getAMContainerSpec()
                .setTokens(ByteBuffer.wrap(Secrets.onWire(credentials).toByteArray()));
        CallerContext.setCurrent(null);
        return site.submit(submission);
    }

    private static ContainerId containerOf(ApplicationId id) {
        return ContainerId.newContainerId(ApplicationAttemptId.newInstance(id, 1), 2);
    }

    private static String origin(ApplicationId id) {
        return site.operations().application(id.toString()).application().origin().stream()
                .map(cause -> cause.kind() + " " + cause.name())
                .collect(joining("; "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''                                   | plain                          | USER ana",
                "service:reports,query:Q7, by hand    | plain                          | USER ana; SERVICE reports; QUERY Q7; CONTEXT by hand",
                "HIVE_QUERY_ID:" + HIVE_QUERY + "     | " + HIVE_QUERY + "             | USER ana; QUERY " + HIVE_QUERY,
                "SPARK_CLIENT_SELF_service:airflow    | heddle.query=daily             | USER ana; SERVICE airflow; QUERY daily",
                "SPARK_CLIENT_SELF                    | traceparent:00-" + TRACE
                        + "-00f067aa0ba902b7-01 | USER ana; TRACE " + TRACE,
                "00-00000000000000000000000000000000-00f067aa0ba902b7-01 | plain       | USER ana; CONTEXT 00-00000000000000000000000000000000-00f067aa0ba902b7-01",
                "mr_attempt_1700000000000_0007_m_000001_0 | plain                      | APPLICATION application_1700000000000_0007; USER ana"
            })
    void itIsReadFromTheCallerContextAndTheTags(String context, String tag, String expected) throws Exception {
        assertThat(origin(submit(context, tag))).isEqualTo(expected);
    }

    @Test
    void aProxyUserIsTheService() throws Exception {
        ApplicationSubmissionContext submission = site.submission("");
        site.connect(
                        ApplicationClientProtocol.class,
                        "address",
                        UserGroupInformation.createProxyUser("bo", UserGroupInformation.createRemoteUser("hive")))
                .submitApplication(SubmitApplicationRequest.newInstance(submission));

        assertThat(origin(submission.getApplicationId())).isEqualTo("USER bo; SERVICE hive");
    }

    @Test
    void aJobFromAContainerInheritsAndTheTraceLeadsBothWays() throws Exception {
        ApplicationId parent = submit("service:oozie,query:q42");
        ApplicationId child = submitFrom(containerOf(parent));
        ApplicationId grandchild = submit("", "heddle.parent=" + child);
        site.restart();

        assertThat(origin(grandchild))
                .isEqualTo("USER ana; SERVICE oozie; QUERY q42; APPLICATION %s; CONTAINER %s; APPLICATION %s"
                        .formatted(parent, containerOf(parent), child));
        String numbers = parent.toString().substring("application_".length());
        for (String subject : List.of(
                parent.toString(),
                containerOf(parent).toString(),
                "q42",
                "callerContext=mr_attempt_1600000000000_0003_m_0_0,query:q42",
                "DFSClient_attempt_" + numbers + "_m_000000_0_-12_1",
                "SPARK_TASK_" + parent + "_1_JId_0",
                "allowed=true\tugi=ana\tcmd=open\tsrc=/logs/" + child
                        + "\tproto=rpc\tcallerContext=clientIp:10.0.0.1,mr_appmaster_appattempt_" + numbers
                        + "_000001")) {
            assertThat(site.operations().trace(subject).jobs())
                    .as(subject)
                    .singleElement()
                    .extracting(OriginTest::drawn)
                    .isEqualTo("%s[%s[%s[]]]".formatted(parent, child, grandchild));
        }
        assertThat(site.get("/trace?subject=q42").body()).contains(grandchild.toString());
    }

    private static String drawn(Trace.Branch job) {
        return job.application().id()
                + job.children().stream().map(OriginTest::drawn).toList();
    }

    @Test
    void anEndlessLineOfJobsKeepsItsFirstAndLastCauses() throws Exception {
        ApplicationId last = submit("service:cron");
        ApplicationId parent = last;
        for (int generation = 0; generation < 40; generation++) {
            parent = last;
            last = submitFrom(containerOf(parent));
        }

        assertThat(origin(last)).startsWith("USER ana; SERVICE cron").endsWith("CONTAINER " + containerOf(parent));
        assertThat(origin(last).split(";")).hasSize(Origin.MAX_LINKS);
    }

    @Test
    void aSubjectThatNamesNoJobSaysWhatWouldHelp() {
        assertThatThrownBy(() -> site.operations().trace("allowed=true\tugi=ana\tcmd=open\tsrc=/a"))
                .hasMessageContaining("hadoop.caller.context.enabled");
        assertThatThrownBy(() -> site.operations().trace("DFSClient_NONMAPREDUCE_-1_1"))
                .hasMessageContaining("names no job");
    }
}
