package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApplicationDetail;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.AttemptView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.logs.ContainerLogs;
import dev.heddle.cli.logs.LineSink;
import dev.heddle.cli.logs.LogFile;
import dev.heddle.cli.logs.LogReader;
import dev.heddle.cli.shell.Backoff;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Failure;
import dev.heddle.cli.shell.ManagerAddress;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "logs", description = "Print the logs of an application's containers.")
final class LogsCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the application ends.")
    boolean follow;

    @Parameters(paramLabel = "ID", description = "The application.")
    String id = "";

    private final Map<String, ContainerLogs> known = new TreeMap<>();
    private final Set<String> live = new HashSet<>();
    private @Nullable LogFile shown;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = conf.settings();
        Operations cluster = ManagerAddress.connect(settings);
        ApplicationView app = survey(cluster);
        Configuration hadoop = settings.hadoop();
        UserGroupInformation.setConfiguration(hadoop);
        LineSink lines = new LineSink(this::show);
        LogReader reader = new LogReader(hadoop, ApplicationId.fromString(app.id()), app.user(), name -> true, lines);
        Backoff backoff = new Backoff();
        while (!app.state().hasEnded()) {
            long before = reader.bytesRead();
            known.values().forEach(logs -> reader.poll(logs, !live.contains(logs.container())));
            if (follow) {
                backoff.pause(reader.bytesRead() > before);
            }
            app = survey(cluster);
            if (!follow) {
                break;
            }
        }
        if (app.state().hasEnded()) {
            reader.finish(known.values(), container -> true);
        }
        lines.flush();
        reader.silentAgents()
                .forEach(agent -> Terminal.ERR.println(
                        "The agent at %s does not answer, so its logs may be missing.".formatted(agent)));
        if (!reader.hasFoundLogs()) {
            throw new Failure(
                    known.isEmpty() && !app.state().hasEnded()
                            ? "%s has no logs yet: no container has started. To see why: heddle why %1$s".formatted(id)
                            : "No logs of %s were found, on its nodes or under %s."
                                    .formatted(id, YarnConfiguration.NM_REMOTE_APP_LOG_DIR));
        }
        return 0;
    }

    /** Notes the application's containers. Its state is read first, so that none is missed once it has ended. */
    private ApplicationView survey(Operations cluster) {
        ApplicationDetail detail = cluster.application(id);
        for (AttemptView attempt : detail.attempts()) {
            AttemptView.Master master = attempt.master();
            if (master != null) {
                known.put(master.container(), new ContainerLogs(master.container(), master.nodeHttpAddress()));
            }
        }
        live.clear();
        for (ContainerView container : Page.<ContainerView>collect(page -> cluster.containers(id, page))) {
            known.put(container.id(), new ContainerLogs(container.id(), container.nodeHttpAddress()));
            if (container.state() != ContainerView.State.ENDED) {
                live.add(container.id());
            }
        }
        return detail.application();
    }

    private void show(LogFile file, byte[] lines) {
        if (!file.equals(shown)) {
            Terminal.OUT.println("%s==> %s <=="
                    .formatted(shown == null ? "" : "\n", Escapes.oneLine(file.container() + "/" + file.name())));
            shown = file;
        }
        Terminal.OUT.print(new String(lines, UTF_8));
    }
}
