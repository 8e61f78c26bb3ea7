package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;

import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.minikdc.MiniKdc;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LoginRenewalIT {
    @Test
    void anAgentOutlivesItsFirstTicketAndItsKdc(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        Kdc kdc = new Kdc(folder, Map.of(MiniKdc.MIN_TICKET_LIFETIME, "1", MiniKdc.MAX_TICKET_LIFETIME, "10"));
        try (TestCluster cluster = TestCluster.kerberised(folder, kdc, Map.of())) {
            Program agent = cluster.daemon("agent", Map.of());
            agent.awaitOutput("(?s)Renewed the login of nm/.*Renewed the login of nm/");

            cluster.startManager(HEDDLE);
            agent.awaitOutput("Agent ready");

            kdc.stop();
            agent.awaitOutput("(?s)(will be tried again\\..*?the KDC cannot be reached.*?){2}");
        }
    }
}
