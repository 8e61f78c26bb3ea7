package dev.heddle.agent.disk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DisksTest {
    private static final long GIB = 1L << 30;

    @TempDir
    Path dir;

    private Disks.Space space = new Disks.Space(100 * GIB, 50 * GIB);

    /** Each setting is "KEY=VALUE", under the disk checker's prefix. */
    private Disks disks(String... settings) throws IOException {
        StringBuilder site = new StringBuilder("<configuration>");
        String property = "<property><name>%s</name><value>%s</value></property>";
        site.append(property.formatted("hadoop.tmp.dir", dir));
        for (String setting : settings) {
            site.append(property.formatted(
                    "yarn.nodemanager.disk-health-checker." + setting.split("=")[0], setting.split("=")[1]));
        }
        Files.writeString(dir.resolve("yarn-site.xml"), site.append("</configuration>"));
        return new Disks(DiskConfig.read(Settings.load(dir)), folder -> space);
    }

    private boolean isEnough(Disks disks, long totalGib, long freeGib) {
        space = new Disks.Space(totalGib * GIB, freeGib * GIB);
        disks.check();
        return disks.areEnough();
    }

    @Test
    void aFullDiskIsNamedStaysReadableAndReturnsByItself() throws IOException {
        Disks disks = disks();

        assertThat(isEnough(disks, 100, 9)).isFalse();
        assertThat(disks.report()).contains(dir.resolve("nm-local-dir") + " is full: 91.0% used and 9216 MB free");
        assertThat(disks.usableLocal()).isEmpty();
        assertThat(disks.allLocal()).hasSize(1);

        assertThat(isEnough(disks, 100, 50)).isTrue();
        assertThat(disks.report()).isEmpty();
    }

    @Test
    void ampleFreeBytesOutweighTheDefaultPercentageButNotTheSitesOwn() throws IOException {
        assertThat(isEnough(disks(), 10_000, 900)).isTrue();
        assertThat(isEnough(disks("max-disk-utilization-per-disk-percentage=90"), 10_000, 900))
                .isFalse();
    }

    @Test
    void tooFewFreeBytesMakeADiskFullAtAnyPercentage() throws IOException {
        assertThat(isEnough(disks("min-free-space-per-disk-mb=2048"), 2, 1)).isFalse();
    }

    @Test
    void aFullDiskReturnsOnlyBelowTheLowWatermark() throws IOException {
        Disks disks = disks("disk-utilization-watermark-low-per-disk-percentage=80");

        assertThat(List.of(
                        isEnough(disks, 100, 15),
                        isEnough(disks, 100, 9),
                        isEnough(disks, 100, 15),
                        isEnough(disks, 100, 21)))
                .containsExactly(true, false, false, true);
    }
}
