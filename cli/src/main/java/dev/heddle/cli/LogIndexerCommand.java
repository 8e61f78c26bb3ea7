package dev.heddle.cli;

import dev.heddle.cli.indexer.Indexer;
import dev.heddle.cli.indexer.IndexerConfig;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Cleanup;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Logging;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "log-indexer",
        description = "Move shipped log lines from Kafka to OpenSearch or Elasticsearch, in the foreground.")
final class LogIndexerCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.forDaemon();
        IndexerConfig config = IndexerConfig.read(conf.daemonSettings())
                .orElseThrow(() ->
                        new Failure("No search server is named. Set " + IndexerConfig.URL + " in yarn-site.xml."));
        try (Cleanup cleanup = new Cleanup()) {
            cleanup.open(() -> Indexer.open(config)).run();
        }
        return 0;
    }
}
