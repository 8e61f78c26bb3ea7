package dev.heddle.yarn.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IgnoredKeysTest {
    @TempDir
    Path dir;

    private List<String> warnings(String... properties) throws IOException {
        Files.writeString(dir.resolve("yarn-site.xml"), SettingsTest.xml(properties));
        Settings site = Settings.load(dir);
        site.honour("yarn.resourcemanager.address", "yarn.resourcemanager.address.rm1", "heddle.data.dir");
        return IgnoredKeys.in(site).stream().map(Problem::toString).toList();
    }

    @Test
    void aMisspeltKeyGetsTheNearestRealOne() throws IOException {
        assertThat(warnings(
                        "yarn.nodemanager.resource.memory_mb=1", "heddle.datadir=/d", "yran.nodemanager.local-dirs=/d"))
                .satisfiesExactly(
                        first -> assertThat(first).contains(":2: ", "mean yarn.nodemanager.resource.memory-mb?"),
                        second -> assertThat(second).contains(":3: ", "mean heddle.data.dir?"),
                        third -> assertThat(third).contains(":4: ", "mean yarn.nodemanager.local-dirs?"));
    }

    @Test
    void aRealKeyThatNobodyReadIsNamedOnceAsItWasWritten() throws IOException {
        assertThat(warnings("yarn.federation.enabled=true", "yarn.resourcemanager.zk-timeout-ms=1"))
                .satisfiesExactly(
                        first -> assertThat(first).contains("yarn.federation.enabled is not honoured"),
                        second -> assertThat(second).contains("yarn.resourcemanager.zk-timeout-ms is not honoured"));
    }

    @Test
    void keysThatOthersReadAreLeftAlone() throws IOException {
        assertThat(warnings(
                        "yarn.resourcemanager.hostname=${master}",
                        "master=rm.example",
                        "yarn.application.classpath=/a",
                        "yarn.app.mapreduce.am.resource.mb=1",
                        "mapreduce.framework.name=yarn",
                        "fs.defaultFS=file:///"))
                .isEmpty();
    }

    @Test
    void aKeyThatOnlyGivesOthersTheirDefaultsIsHonouredThoughTheyAreSet() throws IOException {
        assertThat(warnings("yarn.resourcemanager.hostname=a", "yarn.resourcemanager.address=a:1"))
                .isEmpty();
    }

    @Test
    void theOtherManagersKeysAreLeftAlone() throws IOException {
        assertThat(warnings("yarn.resourcemanager.ha.rm-ids=rm1,rm2", "yarn.resourcemanager.address.rm2=b:1"))
                .singleElement()
                .asString()
                .contains("rm-ids");
    }
}
