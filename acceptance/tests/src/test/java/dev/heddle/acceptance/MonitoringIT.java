package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.Maker.HEDDLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.api.Json;
import dev.heddle.api.PageRequest;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** The shipped dashboard and alert rules ask only for what running daemons give. */
class MonitoringIT {
    private static final Path SHIPPED = Checkout.INSTALLATION.resolve("monitoring");
    private static final Pattern SERIES = Pattern.compile("\\b(heddle_\\w+)(?:\\{([^}]*)})?");
    private static final Pattern LABEL = Pattern.compile("(\\w+)=~?\"([^\"]*)\"");

    /** A line of {@code /metrics}, or a selector in a query. */
    private record Series(String name, Map<String, String> labels) {
        static Series of(MatchResult found) {
            return new Series(
                    found.group(1),
                    LABEL.matcher(String.valueOf(found.group(2)))
                            .results()
                            .collect(Collectors.toMap(label -> label.group(1), label -> label.group(2))));
        }

        /** Each choice in {@code a|b} must be there. A dashboard's variable may have any value. */
        boolean isAmong(List<Series> given) {
            List<Series> named =
                    given.stream().filter(each -> each.name.equals(name)).toList();
            return !named.isEmpty()
                    && labels.entrySet().stream().allMatch(label -> {
                        List<String> values = named.stream()
                                .map(each -> each.labels.get(label.getKey()))
                                .filter(value -> value != null)
                                .toList();
                        return label.getValue().startsWith("$")
                                ? !values.isEmpty()
                                : values.containsAll(List.of(label.getValue().split("\\|")));
                    });
        }
    }

    @Test
    void everyMetricAndLabelThatTheyNameExists(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws Exception {
        List<Series> alerts =
                selectors(Json.MAPPER.valueToTree(new Yaml().load(Files.readString(SHIPPED.resolve("alerts.yml")))));
        List<Series> panels =
                selectors(Json.MAPPER.readTree(SHIPPED.resolve("dashboard.json").toFile()));

        try (TestCluster cluster =
                        TestCluster.start(Files.createDirectory(folder.resolve("east")), Map.of(), HEDDLE, HEDDLE);
                TestCluster router = new TestCluster(
                        Files.createDirectory(folder.resolve("router")),
                        TestCluster.routerKeys(Map.of("east", cluster)))) {
            router.startRouter();
            // A reason has a series only while some application waits for it.
            try (Program waiting = cluster.heddle("run", "--memory", "8g", "--", "true")) {
                URI agent = URI.create("http://%s/"
                        .formatted(cluster.operations()
                                .nodes(new PageRequest(null, 1))
                                .items()
                                .get(0)
                                .httpAddress()));
                TestCluster.eventually().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                    List<Series> given = new ArrayList<>(scrape("heddle-manager", cluster.console()));
                    given.addAll(scrape("heddle-agent", agent));
                    given.addAll(scrape("heddle-router", router.console()));

                    assertThat(alerts).isNotEmpty().allMatch(series -> series.isAmong(given));
                    assertThat(panels).isNotEmpty().allMatch(series -> series.isAmong(given));
                });
            }
        }
    }

    private static List<Series> selectors(JsonNode file) {
        String queries = file.findValuesAsText("expr") + " " + file.findValuesAsText("query");
        return SERIES.matcher(queries).results().map(Series::of).toList();
    }

    /** With the labels that the shipped {@code prometheus.yml} adds. */
    private static List<Series> scrape(String job, URI daemon) throws Exception {
        String text = new WebCaller(daemon, Map::of).get("/metrics").body().replaceAll("(?m)^#.*", "");
        return SERIES.matcher(text)
                .results()
                .map(Series::of)
                .map(series -> {
                    Map<String, String> labels = new HashMap<>(series.labels());
                    labels.put("job", job);
                    labels.putIfAbsent("cluster", "east");
                    return new Series(series.name(), labels);
                })
                .toList();
    }
}
