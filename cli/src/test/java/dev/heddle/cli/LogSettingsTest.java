package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.logs.LogConfig;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.config.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** What {@code heddle check} says of the settings for logs. */
class LogSettingsTest {
    private static final String AGGREGATION = "yarn.nodemanager.log-aggregation.";
    private static final String SAMPLE = AGGREGATION
            + "policy.class=org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation.SampleContainerLogAggregationPolicy";

    @TempDir
    Path dir;

    private String check(String... settings) throws IOException {
        Files.writeString(
                dir.resolve("yarn-site.xml"),
                Stream.of(settings)
                        .map(setting -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted((Object[]) setting.split("=", 2)))
                        .collect(Collectors.joining("\n", "<configuration>\n", "\n</configuration>")));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        CommandLine.populateCommand(new CheckCommand(), dir.toString()).report(new Terminal(out, false));
        return out.toString(UTF_8);
    }

    @Test
    void allAreHonoured() throws IOException {
        assertThat(check(
                        SAMPLE,
                        AGGREGATION + "policy.parameters=SR:0.1,MIN:5",
                        AGGREGATION + "roll-monitoring-interval-seconds=60",
                        AGGREGATION + "roll-monitoring-interval-seconds.min=60",
                        AGGREGATION + "debug-enabled=false",
                        AGGREGATION + "num-log-files-per-app=10",
                        "yarn.nodemanager.logaggregation.threadpool-size-max=8",
                        "yarn.log-aggregation.retain-seconds=604800",
                        "yarn.log-aggregation.retain-check-interval-seconds=3600",
                        "heddle.agent.logs.upload-mb-per-second=20",
                        "heddle.agent.logs.ship-mb-per-second=5",
                        "heddle.logs.topic=logs",
                        "heddle.logs.kafka.bootstrap.servers=127.0.0.1:9092",
                        "heddle.logs.kafka.security.protocol=SSL",
                        "heddle.logs.kafka-secrets-file=kafka.properties",
                        "heddle.logs.index.url=https://127.0.0.1:9200",
                        "heddle.logs.index.prefix=logs",
                        "heddle.logs.index.credentials-file=secret",
                        "heddle.logs.index.ca-file=ca.pem"))
                .contains("Keys: 19 honoured, 0 ignored", "Accepted: 2 queues, 0 warnings.");
    }

    @ParameterizedTest
    @CsvSource({
        AGGREGATION + "policy.parameters=SR:2,     'error: ', 'SR:0.2,MIN:20'",
        AGGREGATION + "policy.class=com.example.Own, 'warning: ', is not honoured",
        "yarn.log-aggregation.retain-seconds=7d,   'error: ', whole number of seconds",
        "heddle.agent.logs.upload-mb-per-second=0, 'error: ', 1 or more",
        "heddle.logs.topic=two words,              'error: ', Kafka allows no such name",
        "heddle.logs.kafka.bootstrap.server=a:1,   'error: ', no broker is",
        "heddle.logs.kafka.bootstrap.servers=kafka, 'error: ', needs a host and a port",
        "heddle.logs.index.prefix=Logs,            'error: ', lower-case",
        "heddle.logs.index.url=search:9200,        'error: ', not a server's address",
        "heddle.logs.index.url=http://search:9200, 'error: ', heddle.logs.kafka.bootstrap.servers"
    })
    void aWrongOneIsNamed(String setting, String severity, String advice) throws IOException {
        assertThat(check(SAMPLE, setting)).contains(severity, advice);
    }

    @Test
    void theIntervalOfRollingHasStocksFloor() throws IOException {
        check(AGGREGATION + "roll-monitoring-interval-seconds=60");

        assertThat(LogConfig.read(Settings.load(dir)).uploading().rollInterval())
                .hasValue(Duration.ofHours(1));
    }
}
