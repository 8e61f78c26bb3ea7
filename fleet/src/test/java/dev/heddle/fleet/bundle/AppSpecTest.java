package dev.heddle.fleet.bundle;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.fleet.Tree;
import dev.heddle.fleet.bundle.AppSpec.Existing;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AppSpecTest {
    /** Tests run in the module's folder, so this is {@code ../shared} as seen from the project's. */
    private static final Path REAL = Path.of("../../shared/data/configs/appspec");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "file-exists-behavior | >/home/ubuntu/app | OVERWRITE | '' | BeforeInstall 300 root, AfterInstall 300 root, ApplicationStart 600 root, ValidateService 3600 root",
                "overwrite-yes | >/home/ubuntu/github_action | DISALLOW | / ubuntu:ubuntu | ApplicationStart 60 root",
                "permissions-comments | >/opt/games | DISALLOW | /opt/games ec2-user:ec2-user | ApplicationStop 300 root, BeforeInstall 300 root, AfterInstall 90 root, ApplicationStart 300 root",
                "traffic-hook | >/home/ubuntu/respriter | DISALLOW | '' | ApplicationStop 300 root, BeforeInstall 100 root, AfterInstall 300 ubuntu, ApplicationStart 300 root, BeforeAllowTraffic 10 root",
                "two-file-mappings | app>/var/www, scripts/webapi.service>/etc/systemd/system | DISALLOW | '' | ApplicationStop 120 root, BeforeInstall 120 root, ApplicationStart 120 root"
            })
    void readsRealFiles(String name, String files, Existing existing, String permissions, String hooks) {
        Assumptions.assumeTrue(
                Files.isDirectory(REAL), "real files are not beside the project, in ../shared/data/configs/appspec");
        AppSpec spec = AppSpec.read(REAL.resolve(name + ".yml"), name);

        assertThat(spec.files().stream()
                        .map(each -> each.source() + ">" + each.destination())
                        .collect(joining(", ")))
                .isEqualTo(files);
        assertThat(spec.existing()).isEqualTo(existing);
        assertThat(spec.permissions().stream()
                        .map(each -> each.object() + " " + each.owner() + ":" + each.group())
                        .collect(joining()))
                .isEqualTo(permissions);
        assertThat(spec.permissions())
                .allMatch(each -> each.covers(spec.files().get(0).destination().resolve("a/b.txt"), false));
        assertThat(spec.hooks().entrySet().stream()
                        .flatMap(each -> each.getValue().stream()
                                .map(hook -> each.getKey().title() + " "
                                        + hook.timeout().toSeconds() + " " + hook.runAs()))
                        .collect(joining(", ")))
                .isEqualTo(hooks);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "files: [{source: ../x, destination: /a}] | outside the package",
                "files: [{source: x, destination: a}] | an absolute path",
                "files: [{source: x}] | has no destination",
                "hooks: {Install: [{location: x}]} | is not supported here",
                "hooks: {ApplicationStart: [{location: x, timeout: 3601}]} | from 1 to 3600",
                "hooks: {ApplicationStart: [{location: x, runas: a b}]} | the name of an account",
                "permissions: [{object: /a, mode: 999}] | an octal mode",
                "permissions: [{object: /a, acls: [x]}] | is not supported here",
                "file_exists_behavior: keep | DISALLOW, OVERWRITE or RETAIN"
            })
    void refusesWithTheLine(String line, String cause) {
        Tree.write(folder, "a", "version: 0.0\nos: linux\n" + line);

        assertThatThrownBy(() -> AppSpec.read(folder.resolve("a"), "a"))
                .hasMessageStartingWith("a:3: ")
                .hasMessageContaining(cause);
    }
}
