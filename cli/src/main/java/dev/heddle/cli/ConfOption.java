package dev.heddle.cli;

import dev.heddle.api.Operations;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.ManagerAddress;
import dev.heddle.yarn.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --conf}: which cluster a command means. */
final class ConfOption {
    @Option(
            names = "--conf",
            paramLabel = "DIR",
            description = "The folder that holds yarn-site.xml. Default: HADOOP_CONF_DIR.")
    @Nullable
    Path dir;

    /** Where {@code heddle up} leaves a link to its configuration, for commands that are given none. */
    static Path latestLocalCluster() {
        return userFolder().resolve("conf");
    }

    static Path userFolder() {
        return Path.of(Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")), ".heddle");
    }

    /** For a command that talks to a cluster. */
    Settings settings() {
        return Settings.load(named().or(() -> Optional.of(latestLocalCluster()).filter(Files::isDirectory))
                .orElseThrow(() -> new Failure(
                        "No cluster is named. Give --conf DIR, set HADOOP_CONF_DIR, or start one with heddle up.")));
    }

    /** For a daemon, which has no business with the files of {@code heddle up}. */
    Settings daemonSettings() {
        return Settings.load(
                named().orElseThrow(
                                () -> new Failure(
                                        "No configuration is named. Give --conf DIR or set HADOOP_CONF_DIR. For a cluster on this machine, use heddle up.")));
    }

    Operations operations() {
        return ManagerAddress.connect(settings());
    }

    private Optional<Path> named() {
        return Optional.ofNullable(dir)
                .or(() -> Optional.ofNullable(System.getenv("HADOOP_CONF_DIR"))
                        .filter(text -> !text.isEmpty())
                        .map(Path::of))
                .map(Path::toAbsolutePath);
    }
}
