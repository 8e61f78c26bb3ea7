package dev.heddle.cli;

import dev.heddle.cli.migration.LabelTransfer;
import dev.heddle.cli.migration.Labels;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "labels",
        description = "Carry node labels and attributes from one manager to another. Either may be stock YARN's.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {LabelsCommand.Export.class, LabelsCommand.Import.class})
final class LabelsCommand {
    @Command(name = "export", description = "Print the running manager's labels and attributes as JSON.")
    static final class Export implements Callable<Integer> {
        @Mixin
        ConfOption conf = new ConfOption();

        @Override
        public Integer call() throws IOException {
            Terminal.OUT.printJson(LabelTransfer.export(conf.settings()));
            return 0;
        }
    }

    @Command(
            name = "import",
            description = "Add a file's labels and attributes to the running manager. For administrators.")
    static final class Import implements Callable<Integer> {
        @Mixin
        ConfOption conf = new ConfOption();

        @Parameters(paramLabel = "FILE", description = "What heddle labels export has printed.")
        Path file = Path.of("");

        @Override
        public Integer call() throws IOException {
            Labels labels = Labels.read(file);
            LabelTransfer.apply(labels, conf.settings());
            Terminal.OUT.println("Imported. Labels: %d. Labelled hosts and nodes: %d. Attributes: %d."
                    .formatted(
                            labels.labels().size(),
                            labels.nodes().size(),
                            labels.attributes().size()));
            return 0;
        }
    }
}
