package dev.heddle.cli.fleet;

import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.Installation;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.bundle.Catalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "package", description = "Pack a folder with its service's values, and store it as a version.")
final class FleetPackageCommand implements Callable<Integer> {
    @Parameters(paramLabel = "SOURCE", description = "The folder that holds appspec.yml.")
    Path source = Path.of("");

    @Mixin
    FleetOption config = new FleetOption();

    @Option(names = "--version", required = true, paramLabel = "VERSION", description = "A new name, such as 1.4.2.")
    String version = "";

    @Option(names = "--service", paramLabel = "NAME", description = "Default: the name of the source's folder.")
    @Nullable
    String service;

    @Option(names = "--with-heddle", description = "Pack this installation of Heddle too, as the hooks' HEDDLE_HOME.")
    boolean withHeddle;

    @Option(names = "--output", paramLabel = "FILE", description = "Also write the ZIP file here.")
    @Nullable
    Path output;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    record Answer(String service, String version, String sha256, long bytes, List<String> targets) {}

    @Override
    public Integer call() throws IOException {
        Bundle bundle = Bundle.in(source);
        Fleet fleet = config.open();
        if (output != null
                && output.toAbsolutePath()
                        .normalize()
                        .startsWith(source.toAbsolutePath().normalize())) {
            throw new Failure("%s is inside the source, and would become part of the next version. Write it elsewhere."
                    .formatted(output));
        }
        String name = service == null
                ? String.valueOf(source.toAbsolutePath().normalize().getFileName())
                : service;
        Path zip = Files.createTempFile("heddle-package", ".zip");
        zip.toFile().deleteOnExit();
        Catalog.Version made = fleet.catalog()
                .publish(bundle, fleet.layers(), name, version, withHeddle ? Installation.home() : null, zip);
        if (output != null) {
            Files.copy(zip, output, StandardCopyOption.REPLACE_EXISTING);
        }
        Answer answer = new Answer(
                name,
                version,
                made.sha256(),
                Files.size(zip),
                List.copyOf(made.targets().keySet()));
        if (json) {
            Terminal.OUT.printJson(answer);
        } else {
            Terminal.OUT.println("Stored version %s of %s: %d bytes, SHA-256 %s.\nTargets: %s"
                    .formatted(version, name, answer.bytes(), answer.sha256(), String.join(", ", answer.targets())));
        }
        return 0;
    }
}
