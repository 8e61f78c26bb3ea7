package dev.heddle.console.pages;

import dev.heddle.api.ClusterView;
import dev.heddle.api.Management;
import dev.heddle.api.ManyClusters;
import dev.heddle.api.Notice;
import dev.heddle.api.QueueView;
import dev.heddle.api.Vitals;
import dev.heddle.console.request.Parameters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The first page.
 *
 * @param members at a router, the totals of each cluster
 */
public record Overview(
        ClusterView cluster,
        QueueView queues,
        Vitals vitals,
        List<Notice> notices,
        Span span,
        List<Vitals.Sample> samples,
        Map<String, ClusterView> members) {
    /** How far back the charts go. */
    public enum Span {
        RECENT(15, "15 min"),
        HOUR(60, "1 h"),
        DAY(24 * 60, "24 h");

        public final int minutes;
        public final String label;

        Span(int minutes, String label) {
            this.minutes = minutes;
            this.label = label;
        }
    }

    static Overview of(Management cluster, Parameters query) {
        Span span = query.choice("span", Span.RECENT);
        Vitals vitals = cluster.vitals();
        return new Overview(
                cluster.cluster(),
                cluster.queues(),
                vitals,
                cluster.notices(),
                span,
                Stream.concat(
                                Pages.ifOffered(() -> cluster.samples(Duration.ofMinutes(span.minutes)))
                                        .orElse(List.of())
                                        .stream(),
                                Stream.of(vitals.now()))
                        .toList(),
                cluster instanceof ManyClusters many ? many.fromEach(Management::cluster) : Map.of());
    }

    /** As the chart takes them: seconds, capacity, asked, granted, used and stranded. */
    public String series(Measure measure) {
        return Stream.<Function<Vitals.Sample, Object>>of(
                        sample -> sample.atMillis() / 1000.0,
                        sample -> measure.of(sample.capacity()),
                        sample -> measure.of(sample.granted().plus(sample.waiting())),
                        sample -> measure.of(sample.granted()),
                        sample -> Optional.ofNullable(sample.used())
                                .<Object>map(measure::of)
                                .orElse("null"),
                        sample -> measure.of(sample.stranded()))
                .map(column -> samples.stream().map(column).toList())
                .toList()
                .toString();
    }
}
