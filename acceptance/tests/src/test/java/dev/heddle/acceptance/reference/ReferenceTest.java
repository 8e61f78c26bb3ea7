package dev.heddle.acceptance.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pages of {@code docs/reference} are what the code says. With {@code -Drenew} it writes them first. */
class ReferenceTest {
    private static final Path PUBLISHED = Path.of("../../docs/reference");

    /**
     * These read only keys that the reference has: at a refresh, as a cluster's client, or for a message. Each is a class, its method, and
     * the method of {@link Settings} that it calls.
     */
    private static final Pattern READ_AGAIN = Pattern.compile(String.join(
            "|",
            "(Approach|Distinct|Exposures|HostLists|Managers|Members|Settings|StockCluster|Target) .*",
            "WebAddress (leadsToRouter|ofManagers?|takesTickets) .*",
            "(Login configure|NoticeConfig read|QueueSource requirePresent|Rules rule) text"));

    static Census census;

    @BeforeAll
    static void readTheSites(@TempDir Path scratch) throws Exception {
        census = Census.take(scratch);
    }

    @Test
    void settings() throws IOException {
        assertCurrent("settings.md", SettingsPage.write(census));
    }

    @Test
    void commands() throws IOException {
        assertCurrent("commands.md", CommandsPage.write());
    }

    @Test
    void routes() throws IOException {
        assertCurrent("routes.md", RoutesPage.write());
    }

    @Test
    void everyLineThatReadsAKeyIsReached() {
        List<String> readers = new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("dev.heddle")
                        .get(Settings.class)
                        .getMethodCallsToSelf()
                        .stream()
                        .filter(call -> call.getTarget().getRawReturnType().isEquivalentTo(Setting.class))
                        .filter(call -> !call.getOriginOwner().getPackageName().startsWith("dev.heddle.acceptance"))
                        .filter(call -> !READ_AGAIN
                                .matcher(String.join(
                                        " ",
                                        call.getOriginOwner().getSimpleName(),
                                        call.getOrigin().getName(),
                                        call.getName()))
                                .matches())
                        .map(call -> call.getOriginOwner().getName() + ":" + call.getLineNumber())
                        .sorted()
                        .toList();
        assertThat(readers).isNotEmpty();
        assertThat(readers.stream().filter(line -> !census.callers.contains(line)))
                .as("Lines whose keys the reference would lack. Add a site to sites.txt that makes a daemon read them")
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
