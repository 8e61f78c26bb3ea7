package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.Operations;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Usage;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "top", description = "Show what containers use, beside what they asked for.")
final class TopCommand extends Listing<Usage> {
    private static final Duration REFRESH = Duration.ofSeconds(3);
    private static final byte[] CLEAR_SCREEN = "\033[H\033[2J".getBytes(UTF_8);

    static final class Rows extends Converters.Bounded {
        Rows() {
            super(PageRequest.MAX_LIMIT);
        }
    }

    @Parameters(paramLabel = "ID", arity = "0..1", description = "Only this application, with each of its containers.")
    @Nullable
    String id;

    @Option(names = "-n", paramLabel = "N", converter = Rows.class, description = "Rows in each list. Default: 10.")
    int rows = 10;

    @Option(
            names = "--once",
            description =
                    "Print once, instead of refreshing until Ctrl-C. Off a terminal, and with --json, it always does.")
    boolean once;

    @Override
    @Nullable
    String subject() {
        return id;
    }

    @Override
    Usage fetch(Operations cluster) {
        return cluster.usage(id, rows);
    }

    @Override
    void print(Usage first, Terminal out) {
        if (once || !out.isScreen()) {
            show(first, out);
            return;
        }
        Usage usage = first;
        Operations cluster = connect();
        while (!Thread.currentThread().isInterrupted()) {
            out.write(CLEAR_SCREEN);
            show(usage, out);
            cluster.gaps().forEach(gap -> out.println(gap.describe()));
            LockSupport.parkNanos(REFRESH.toNanos());
            // A cluster that was left out would stay so.
            cluster = cluster.gaps().isEmpty() ? cluster : connect();
            usage = fetch(cluster);
        }
    }

    private void show(Usage usage, Terminal out) {
        String heading = heading(Stream.of(usage.queues(), usage.applications(), usage.nodes())
                .flatMap(List::stream)
                .map(Usage.Row::cluster));
        Table table = new Table()
                .row(row(
                        heading,
                        " ",
                        "CONTAINERS",
                        "MEMORY",
                        "CHARGED",
                        "ASKED",
                        "CORES",
                        "CHARGED",
                        "ASKED",
                        "READ/S",
                        "WRITE/S",
                        "NET IN/S",
                        "NET OUT/S",
                        "NAME"));
        if (id == null) {
            add(
                    table,
                    "",
                    List.of(heading == null ? usage.cluster() : usage.cluster().in("all")));
            add(table, "queue ", usage.queues());
            add(table, "user ", usage.users());
        }
        add(table, "", usage.applications());
        add(table, "node ", usage.nodes());
        add(table, "", usage.containers());
        table.printTo(out);
    }

    private static void add(Table table, String kind, List<Usage.Row> rows) {
        for (Usage.Row row : rows) {
            Usage.Used used = row.used();
            table.row(row(
                    row.cluster(),
                    kind + row.id(),
                    row.containers() + (row.measured() == row.containers() ? "" : " (" + row.measured() + " measured)"),
                    figure(row, used.memoryMb(), megabytes -> bytes(megabytes << 20)),
                    bytes(row.charged().memoryMb() << 20),
                    bytes(row.asked().memoryMb() << 20),
                    figure(row, used.cores(), TopCommand::cores),
                    cores(row.charged().cores()),
                    cores(row.asked().cores()),
                    figure(row, used.diskReadBytesPerSecond(), TopCommand::bytes),
                    figure(row, used.diskWriteBytesPerSecond(), TopCommand::bytes),
                    figure(row, used.networkInBytesPerSecond(), TopCommand::bytes),
                    figure(row, used.networkOutBytesPerSecond(), TopCommand::bytes),
                    row.name()));
        }
    }

    private static <T> String figure(Usage.Row row, @Nullable T value, Function<T, String> format) {
        return value != null ? format.apply(value) : row.containers() == 0 ? "" : "unknown";
    }

    private static String cores(double cores) {
        return String.format(Locale.ROOT, "%.2f", cores);
    }

    private static String bytes(long bytes) {
        if (bytes >= 1L << 30) {
            return String.format(Locale.ROOT, "%.1f GB", (double) bytes / (1L << 30));
        }
        return bytes >= 1 << 20 ? (bytes >> 20) + " MB" : bytes == 0 ? "0" : Math.max(1, bytes >> 10) + " KB";
    }
}
