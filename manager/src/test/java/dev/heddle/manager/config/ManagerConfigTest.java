package dev.heddle.manager.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.store.Change;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManagerConfigTest {
    @TempDir
    Path folder;

    private ManagerConfig read(String settings) throws IOException {
        Files.writeString(
                folder.resolve("yarn-site.xml"),
                Stream.of(settings.split(" "))
                        .map(setting -> "<property><name>%s</name><value>%s</value></property>".formatted((Object[])
                                setting.replace("~", "yarn.resourcemanager.").split("=", 2)))
                        .collect(Collectors.joining("\n", "<configuration>", "</configuration>")));
        return ManagerConfig.read(Settings.load(folder));
    }

    @ParameterizedTest
    @CsvSource({
        "yarn.nm.liveness-monitor.expiry-interval-ms=600, healthy nodes would expire",
        "yarn.am.liveness-monitor.expiry-interval-ms=soon, such as 15m",
        "~am.max-attempts=two, whole number",
        "~epoch.range=1, would repeat",
        "yarn.log-aggregation.retain-seconds=7d, whole number of seconds",
        "hadoop.security.authentication=kerberos, will not run open",
        "~delegation-token-renewer.thread-timeout=soon, such as 60s",
        "'~ha.enabled=true ~ha.rm-ids=a,b ~zk-address=z:1 ~cluster-id=c hadoop.zk.kerberos.principal=rm', hadoop.zk.kerberos.keytab",
        "~ha.enabled=true ~ha.rm-ids=rm1, at least two",
        "'~ha.enabled=true ~ha.rm-ids=a,b', needs ZooKeeper",
        "'~ha.enabled=true ~ha.rm-ids=a,b ~zk-address=z:1 ~cluster-id=c ~hostname.a=x', hostname.b",
    })
    void aBadValueIsRefusedWithItsFileAndTheWayOut(String settings, String advice) {
        assertThatThrownBy(() -> read(settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("yarn-site.xml", advice);
    }

    @Test
    void oneOfAPairFindsItsIdByItsAddress() throws IOException {
        ManagerConfig config = read(
                "~ha.enabled=true ~ha.rm-ids=a,b hadoop.zk.address=z:1 ~cluster-id=c ~hostname.a=192.0.2.1 ~hostname.b=127.0.0.1");
        assertThat(config.ownId()).isEqualTo("b");
        assertThat(config.addressesOf("a").masters().address().value())
                .isEqualTo(InetSocketAddress.createUnresolved("192.0.2.1", 8030));
    }

    @Test
    void epochsStayInTheirRangeAndTimestampsRiseThoughTheClockGoesBack() throws IOException {
        Epochs epochs = read("~epoch=1000 ~epoch.range=3").epochs();
        assertThat(Stream.iterate(epochs.after(Optional.empty(), 50), run -> epochs.after(Optional.of(run), 10))
                        .limit(4))
                .containsExactly(
                        new Change.Run(1000, 50),
                        new Change.Run(1001, 51),
                        new Change.Run(1002, 52),
                        new Change.Run(1000, 53));
    }

    @Test
    void managersThatStartInOneMillisecondGiveDifferentIds() throws IOException {
        String folders = " heddle.cluster.east.conf=east heddle.cluster.west.conf=west";
        Epochs east =
                read("~cluster-id=east heddle.clusters=east,west" + folders).epochs();
        Epochs west =
                read("~cluster-id=west heddle.clusters=west,east" + folders).epochs();
        Optional<Change.Run> earlier = Optional.of(new Change.Run(0, 3_002));
        assertThat(LongStream.range(3_000, 3_006)
                        .map(now -> east.after(Optional.empty(), now).clusterTimestamp()))
                .containsExactly(3_000L, 3_003L, 3_003L, 3_003L, 3_006L, 3_006L);
        assertThat(LongStream.range(3_000, 3_006)
                        .map(now -> west.after(earlier, now).clusterTimestamp()))
                .containsExactly(3_004L, 3_004L, 3_004L, 3_004L, 3_004L, 3_007L);
    }
}
