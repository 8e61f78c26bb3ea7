package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.shell.Terminal;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "env",
        description = "Print what stock clients need to reach a named cluster: eval \"$(heddle env NAME)\"")
final class EnvCommand implements Runnable {
    @Mixin
    ConfOption conf = new ConfOption();

    @Parameters(
            paramLabel = "NAME",
            arity = "0..1",
            description = "The cluster. Default: the one that other commands would ask.")
    @Nullable
    String name;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public void run() {
        String folder = (name == null ? conf.settings() : conf.settingsNamed(name))
                .dir()
                .toString();
        if (json) {
            Terminal.OUT.printJson(Map.of("HADOOP_CONF_DIR", folder));
            return;
        }
        // The yarn command and Spark would read another cluster's files from YARN_CONF_DIR.
        String script = "export HADOOP_CONF_DIR='%s';\nunset YARN_CONF_DIR;\n".formatted(folder.replace("'", "'\\''"));
        if (Terminal.OUT.isScreen()) {
            Terminal.OUT.print(script);
        } else {
            Terminal.OUT.write(script.getBytes(UTF_8));
        }
    }
}
