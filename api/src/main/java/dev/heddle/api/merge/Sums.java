package dev.heddle.api.merge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.heddle.api.ClusterView;
import dev.heddle.api.QueueView;
import dev.heddle.api.Size;
import dev.heddle.api.Usage;
import dev.heddle.api.Vitals;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Clusters' figures, added up. */
final class Sums {
    private Sums() {}

    /** It has the id, the version and the start of the first. */
    static ClusterView cluster(Collection<ClusterView> all) {
        ClusterView first = all.iterator().next();
        return new ClusterView(
                first.id(),
                first.version(),
                first.startedAtMillis(),
                count(all, ClusterView::nodes),
                size(all, ClusterView::capacity),
                size(all, ClusterView::used),
                count(all, ClusterView::waitingApplications),
                count(all, ClusterView::runningApplications));
    }

    /** Queues of one path are one queue, which has the rules of the first. */
    static QueueView queue(Collection<QueueView> same, @Nullable Map<String, QueueView> byCluster) {
        QueueView first = same.iterator().next();
        List<QueueView> children = grouped(same, QueueView::children, QueueView::path).stream()
                .map(child -> queue(child, null))
                .toList();
        return new QueueView(
                first.path(),
                size(same, QueueView::guarantee),
                size(same, QueueView::maximum),
                size(same, QueueView::steadyShare),
                size(same, QueueView::fairShare),
                size(same, QueueView::used),
                size(same, QueueView::reserved),
                size(same, QueueView::asked),
                count(same, QueueView::waitingApplications),
                count(same, QueueView::runningApplications),
                grouped(same, QueueView::labels, QueueView.OnLabel::label).stream()
                        .map(Sums::label)
                        .toList(),
                children,
                count(same, QueueView::containers),
                total(same, QueueView::waitingContainers),
                count(same, QueueView::reservations),
                // A leaf in one cluster may be a parent in another.
                same.stream()
                        .map(QueueView::rules)
                        .filter(rules -> !rules.leaf())
                        .findFirst()
                        .orElse(first.rules()),
                byCluster);
    }

    private static QueueView.OnLabel label(List<QueueView.OnLabel> same) {
        return new QueueView.OnLabel(
                same.get(0).label(),
                size(same, QueueView.OnLabel::guarantee),
                size(same, QueueView.OnLabel::maximum),
                size(same, QueueView.OnLabel::steadyShare),
                size(same, QueueView.OnLabel::fairShare),
                size(same, QueueView.OnLabel::used),
                size(same, QueueView.OnLabel::reserved),
                size(same, QueueView.OnLabel::asked));
    }

    /** Each list keeps its largest rows, each with its cluster. */
    static Usage usage(Map<String, Usage> all, int limit) {
        Function<Function<Usage, List<Usage.Row>>, List<Usage.Row>> largest = list -> all.entrySet().stream()
                .flatMap(each -> list.apply(each.getValue()).stream().map(row -> row.in(each.getKey())))
                .sorted(Comparator.comparingLong(row -> -row.asked().memoryMb()))
                .limit(limit)
                .toList();
        List<Usage.Row> totals = all.values().stream().map(Usage::cluster).toList();
        List<Usage.Used> used = totals.stream().map(Usage.Row::used).toList();
        return new Usage(
                new Usage.Row(
                        totals.get(0).id(),
                        totals.get(0).name(),
                        count(totals, Usage.Row::containers),
                        count(totals, Usage.Row::measured),
                        size(totals, Usage.Row::asked),
                        size(totals, Usage.Row::charged),
                        new Usage.Used(
                                known(used.stream().map(Usage.Used::memoryMb), Long::sum),
                                known(used.stream().map(Usage.Used::cores), Double::sum),
                                known(used.stream().map(Usage.Used::diskReadBytesPerSecond), Long::sum),
                                known(used.stream().map(Usage.Used::diskWriteBytesPerSecond), Long::sum),
                                known(used.stream().map(Usage.Used::networkInBytesPerSecond), Long::sum),
                                known(used.stream().map(Usage.Used::networkOutBytesPerSecond), Long::sum))),
                largest.apply(Usage::queues),
                largest.apply(Usage::users),
                largest.apply(Usage::applications),
                largest.apply(Usage::nodes),
                largest.apply(Usage::containers));
    }

    static Vitals vitals(Collection<Vitals> all) {
        List<Vitals.Counts> counts = all.stream().map(Vitals::counts).toList();
        return new Vitals(
                sample(
                        all.stream()
                                .mapToLong(each -> each.now().atMillis())
                                .max()
                                .orElseThrow(),
                        all.stream().map(Vitals::now).toList()),
                size(all, Vitals::reserved),
                all.stream()
                        .map(Vitals::largestContainer)
                        .max(Comparator.comparingLong(Size::memoryMb))
                        .orElseThrow(),
                byKey(all, Vitals::nodes, Integer::sum),
                count(all, Vitals::silentNodes),
                byKey(all, Vitals::waiting, Integer::sum),
                new Vitals.Counts(
                        total(counts, Vitals.Counts::submitted),
                        total(counts, Vitals.Counts::finished),
                        total(counts, Vitals.Counts::failed),
                        total(counts, Vitals.Counts::killed),
                        total(counts, Vitals.Counts::unsuccessful),
                        total(counts, Vitals.Counts::containersEnded),
                        total(counts, Vitals.Counts::preempted),
                        total(counts, Vitals.Counts::memoryKills),
                        total(counts, Vitals.Counts::noticesSent),
                        total(counts, Vitals.Counts::noticesLost)),
                all.stream().mapToDouble(Vitals::writerBusySeconds).sum(),
                total(all, Vitals::historyBacklogBytes),
                all.stream().allMatch(Vitals::historyWorks),
                all.stream().anyMatch(Vitals::queueFileRefused),
                known(all.stream().map(Vitals::storeTrouble), (first, second) -> first));
    }

    /** At the moments of the longest series. Each of the others counts with its latest sample until then. */
    static List<Vitals.Sample> samples(Collection<List<Vitals.Sample>> all) {
        List<NavigableMap<Long, Vitals.Sample>> series = all.stream()
                .<NavigableMap<Long, Vitals.Sample>>map(each -> each.stream()
                        .collect(toMap(
                                Vitals.Sample::atMillis, sample -> sample, (first, second) -> second, TreeMap::new)))
                .toList();
        return series.stream().max(Comparator.comparingInt(Map::size)).orElseThrow().keySet().stream()
                .map(moment -> sample(
                        moment,
                        series.stream()
                                .flatMap(each -> Stream.ofNullable(each.floorEntry(moment)))
                                .map(Map.Entry::getValue)
                                .toList()))
                .toList();
    }

    private static Vitals.Sample sample(long atMillis, List<Vitals.Sample> all) {
        return new Vitals.Sample(
                atMillis,
                size(all, Vitals.Sample::capacity),
                size(all, Vitals.Sample::waiting),
                size(all, Vitals.Sample::granted),
                known(all.stream().map(Vitals.Sample::used), Size::plus),
                size(all, Vitals.Sample::stranded));
    }

    static <T, K extends Comparable<K>, V> SortedMap<K, V> byKey(
            Collection<T> all, Function<T, Map<K, V>> part, BinaryOperator<V> plus) {
        SortedMap<K, V> sums = new TreeMap<>();
        all.forEach(each -> part.apply(each).forEach((key, value) -> sums.merge(key, value, plus)));
        return sums;
    }

    private static <T, P> Collection<List<P>> grouped(
            Collection<T> all, Function<T, List<P>> parts, Function<P, String> key) {
        return all.stream()
                .flatMap(each -> parts.apply(each).stream())
                .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** Null if none is known. */
    private static <T> @Nullable T known(Stream<T> figures, BinaryOperator<T> plus) {
        return figures.filter(Objects::nonNull).reduce(plus).orElse(null);
    }

    private static <T> Size size(Collection<T> all, Function<T, Size> part) {
        return all.stream().map(part).reduce(Size.NONE, Size::plus);
    }

    private static <T> int count(Collection<T> all, ToIntFunction<T> part) {
        return all.stream().mapToInt(part).sum();
    }

    private static <T> long total(Collection<T> all, ToLongFunction<T> part) {
        return all.stream().mapToLong(part).sum();
    }
}
