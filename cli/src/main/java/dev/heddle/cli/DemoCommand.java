package dev.heddle.cli;

import dev.heddle.cli.local.LocalCluster;
import dev.heddle.cli.local.WordCount;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Installation;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "demo", description = "Count a file's words with Hadoop MapReduce, on a throwaway cluster.")
final class DemoCommand implements Callable<Integer> {
    private static final int WORDS_SHOWN = 20;

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "A text in UTF-8. Default: Heddle's README.")
    @Nullable
    Path file;

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        Path source = file != null ? file : Installation.home().resolve("README.md");
        if (Files.isDirectory(source)) {
            throw new Failure(source + " is a folder. Name one file.");
        }
        requireOwnAddress();
        try (InputStream text = Files.newInputStream(source);
                Cleanup cleanup = new Cleanup()) {
            Path folder = cleanup.open(
                    () -> Files.createTempDirectory("heddle-demo-"),
                    made -> () -> FileUtils.deleteDirectory(made.toFile()));
            // A copy: Hadoop takes a name with a comma or a bracket for a pattern, and passes over one like _a.
            Path input = folder.resolve("text");
            Files.copy(text, input);

            Terminal.ERR.println("Starting a manager and an agent");
            LocalCluster cluster = LocalCluster.start(folder, 1, false, cleanup);
            Terminal.ERR.println("Running Hadoop's word count on %s. Watch it at %s"
                    .formatted(source, cluster.managers().get(0).console()));
            List<WordCount.Word> words = new WordCount(cluster, folder).run(input, WORDS_SHOWN, cleanup);

            Terminal.ERR.println(words.isEmpty() ? source + " has no words." : "The most frequent words:");
            Table table = new Table();
            words.forEach(word -> table.row(word.text(), word.count()));
            table.printTo(Terminal.OUT);
        }
        return 0;
    }

    /** Hadoop's client would find out only once the cluster is up, and say so in a stack trace. */
    private static void requireOwnAddress() {
        try {
            InetAddress.getLocalHost();
        } catch (UnknownHostException e) {
            throw new Failure(
                    "MapReduce needs this machine's name to resolve, and it does not (%s). Add the name to /etc/hosts, after 127.0.0.1."
                            .formatted(e.getMessage()));
        }
    }
}
