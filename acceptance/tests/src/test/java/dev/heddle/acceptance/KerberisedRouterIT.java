package dev.heddle.acceptance;

import static dev.heddle.acceptance.PuppetJob.FIRST_MAP;
import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KerberisedRouterIT {
    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void aJobRunsInItsSubmittersNameAndEachCallerHasItsOwnRights() throws Exception {
        Map<String, String> rules = Map.of(
                "yarn.scheduler.capacity.root.acl_administer_queue", "admin", "hadoop.proxyuser.rm.groups", "staff");
        try (TestCluster member = TestCluster.kerberised(folder.resolve("member"), rules)) {
            member.startManager(HEDDLE);
            member.startAgent(HEDDLE);
            Map<String, String> keys = TestCluster.routerKeys(Map.of("closed", member));
            keys.put("yarn.router.kerberos.principal", Kdc.principal("rm"));
            keys.put("yarn.router.keytab.file", member.kdc().keytab("rm").toString());
            try (TestCluster router = TestCluster.kerberised(folder.resolve("router"), member.kdc(), keys)) {
                router.startRouter();
                PuppetJob job = new PuppetJob(router, 1).hold(FIRST_MAP).start();
                job.awaitStart(FIRST_MAP);

                assertThat(router.actAs("bob")
                                .yarn("application", "-kill", job.id())
                                .exits(1)
                                .err())
                        .contains("bob", "may not");
                assertThat(router.actAs("carol")
                                .yarn("application", "-list")
                                .exits(1)
                                .err())
                        .contains("not allowed to impersonate carol");
                router.actAs("alice");
                job.release(FIRST_MAP);
                job.assertSucceeds();
                assertThat(member.application(job.id()).user()).isEqualTo("alice");
            }
        }
    }
}
