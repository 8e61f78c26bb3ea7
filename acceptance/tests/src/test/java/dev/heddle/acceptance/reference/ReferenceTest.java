package dev.heddle.acceptance.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.config.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pages of {@code docs/reference} are what the code says. With {@code -Drenew} it writes them first. */
class ReferenceTest {
    private static final Path PUBLISHED = Path.of("../../docs/reference");

    static Census daemons;
    static FleetCensus fleet;

    @BeforeAll
    static void readTheSites(@TempDir Path scratch) throws Exception {
        daemons = Census.take(scratch);
        fleet = FleetCensus.take(scratch);
    }

    @Test
    void settings() throws IOException {
        assertCurrent("settings.md", SettingsPage.write(daemons, fleet));
    }

    @Test
    void commands() throws IOException {
        assertCurrent("commands.md", CommandsPage.write());
    }

    @Test
    void routes() throws IOException {
        assertCurrent("routes.md", RoutesPage.write());
    }

    /** The lines that are excused read, at a refresh, as a cluster's client or for a message, only keys that others read too. */
    @Test
    void everyLineThatReadsADaemonsKeyIsReached() {
        assertThat(daemons.callers.unreached(
                        call -> call.getTarget().getRawReturnType().isEquivalentTo(Setting.class)
                                || call.getName().matches("global|flag|integer|fraction|millis"),
                        "(Approach|Distinct|Exposures|Managers|Members|StockCluster|Target)\\..*",
                        "WebAddress.(leadsToRouter|ofManagers?|takesTickets) .*",
                        "(Login.configure|NoticeConfig.read|QueueSource.requirePresent|Rules.rule) text"))
                .as("Lines whose keys the reference would lack. Add a site to sites.txt that makes a daemon read them")
                .isEmpty();
    }

    /** The lines that are excused read a key that has been looked at already. */
    @Test
    void everyLineThatReadsAFleetsKeyIsReached() {
        assertThat(fleet.callers.unreached(
                        call -> call.getName().matches("text|required|integer|time"),
                        "(CodeDeploy.<init>|S3Repository.<init>|Fleet.repository|CommandProvider.run) required",
                        "(CommandProvider.keepAlive|FleetKeys.checkPackage) text"))
                .as("Lines whose keys the reference would lack. Add a fleet to FleetCensus that makes them read")
                .isEmpty();
    }

    private static void assertCurrent(String name, Markdown page) throws IOException {
        Path published = PUBLISHED.resolve(name);
        if (Boolean.getBoolean("renew")) {
            Files.writeString(published, page.toString());
        }
        assertThat(published)
                .as("docs/reference/%s is stale. Renew it with: %s", name, Markdown.RENEW)
                .usingCharset(UTF_8)
                .hasContent(page.toString());
    }
}
