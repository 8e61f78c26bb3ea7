package dev.heddle.cli;

import dev.heddle.api.Gap;
import dev.heddle.api.Operations;
import dev.heddle.api.Size;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Terminal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * A command that asks the manager one thing, and prints the answer for people or as JSON.
 *
 * @param <T> the answer
 */
abstract class Report<T> implements Runnable {

    @Mixin
    ConfOption conf = new ConfOption();

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    abstract T fetch(Operations cluster);

    abstract void print(T answer, Terminal out);

    /** The application that it is about, if it is about one. */
    @Nullable
    String subject() {
        return null;
    }

    Operations connect() {
        return subject() == null ? conf.operations() : conf.operationsById();
    }

    @Override
    public final void run() {
        Operations cluster = connect();
        T answer = fetch(cluster);
        List<Gap> gaps = cluster.gaps();
        gaps.forEach(gap -> Terminal.ERR.println(gap.describe()));
        if (json) {
            Terminal.OUT.printJson(Gap.addTo(answer, gaps));
        } else {
            print(answer, Terminal.OUT);
        }
    }

    /** A table's row, with a cluster in front where the answer is over several. */
    static Object[] row(@Nullable String cluster, Object... cells) {
        return Stream.concat(Stream.ofNullable(cluster), Stream.of(cells)).toArray();
    }

    /** The heading of that column, if any row has one. */
    static @Nullable String heading(Stream<@Nullable String> clusters) {
        return clusters.anyMatch(Objects::nonNull) ? "CLUSTER" : null;
    }

    /** For a cell of a table, where zeros would hide the figures that matter. */
    static String amount(Size size) {
        return size.isNone() ? "" : size.describe();
    }
}
