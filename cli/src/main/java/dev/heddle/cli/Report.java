package dev.heddle.cli;

import dev.heddle.api.Operations;
import dev.heddle.api.Size;
import dev.heddle.cli.shell.Terminal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * A command that asks the manager one thing, and prints the answer for people or as JSON.
 *
 * @param <T> the answer
 */
abstract class Report<T> implements Runnable {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss");

    @Mixin
    ConfOption conf = new ConfOption();

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    abstract T fetch(Operations cluster);

    abstract void print(T answer, Terminal out);

    @Override
    public final void run() {
        T answer = fetch(conf.operations());
        if (json) {
            Terminal.OUT.printJson(answer);
        } else {
            print(answer, Terminal.OUT);
        }
    }

    static String time(long epochMillis) {
        return TIME.format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
    }

    /** For a cell of a table, where zeros would hide the figures that matter. */
    static String amount(Size size) {
        return size.isNone() ? "" : size.describe();
    }
}
