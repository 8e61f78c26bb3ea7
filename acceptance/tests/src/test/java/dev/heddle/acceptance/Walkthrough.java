package dev.heddle.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The commands of some pages of the manual, as a reader would type them.
 *
 * @param commands each once, in the order of the pages
 * @param promised the lines that the pages say will be printed
 */
record Walkthrough(List<String> commands, List<String> promised) {
    private static final Pattern COMMANDS = Pattern.compile("(?s)```sh\n(.*?)```|`(bin/heddle [^`]+)`");
    private static final Pattern OUTPUT = Pattern.compile("(?s)```text\n(.*?)```");

    /** A reader gives {@code up} a terminal of its own, and stops one cluster before starting the next. */
    private static final String PRELUDE = """
            set -e
            stop_cluster() { [[ -z $cluster ]] || { kill $cluster; wait $cluster || true; }; }
            trap 'stop_cluster; kill $(jobs -p) 2>/dev/null || true; wait' EXIT
            in_another_terminal() {
              stop_cluster
              : >~/up.log
              "$@" >>~/up.log &
              cluster=$!
              until grep -q HADOOP_CONF_DIR ~/up.log; do kill -0 $cluster; sleep 0.1; done
            }
            trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
            """;

    /** Maven's commands are left out: one of them runs this test. */
    static Walkthrough of(String... pages) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String page : pages) {
            text.append(Files.readString(Checkout.ROOT.resolve(page)));
        }
        Set<String> commands = COMMANDS.matcher(text)
                .results()
                .flatMap(found -> found.group(found.group(1) != null ? 1 : 2).lines())
                .map(line -> line.replaceFirst("(^|\\s+)# .*", ""))
                .filter(line -> !line.isEmpty() && !line.startsWith("mvn "))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        return new Walkthrough(
                List.copyOf(commands),
                OUTPUT.matcher(text)
                        .results()
                        .flatMap(found -> found.group(1).lines())
                        .toList());
    }

    /** For bash. It fails with the first command that does. */
    String script() {
        return Stream.concat(
                        Stream.of(PRELUDE),
                        commands.stream().map(line -> line.replaceFirst("^bin/heddle up\\b", "in_another_terminal $0")))
                .collect(Collectors.joining("\n"));
    }
}
