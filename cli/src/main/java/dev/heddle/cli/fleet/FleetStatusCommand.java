package dev.heddle.cli.fleet;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.FleetView;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.Fleet;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show each target's version, size and health, or one target's hosts and history.")
final class FleetStatusCommand implements Callable<Integer> {
    private static final int SHOWN_EVENTS = 20;

    @Mixin
    FleetOption config = new FleetOption();

    @Option(names = "--target", paramLabel = "TARGET", description = FleetOption.TARGET)
    @Nullable
    String target;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    public Integer call() {
        Fleet fleet = config.open();
        FleetView view = fleet.status(
                target == null
                        ? fleet.layers().targets()
                        : List.of(fleet.layers().find(target)));
        if (json) {
            Terminal.OUT.printJson(view);
        } else {
            Table table = new Table().row("TARGET", "VERSION", "SIZE", "READY", "HEALTH", "NOTE");
            view.targets()
                    .forEach(each -> table.row(
                            each.target(), each.version(), each.size(), each.ready(), each.health(), each.note()));
            table.printTo(Terminal.OUT);
            if (target != null) {
                printDetail(view.targets().get(0));
            }
        }
        return view.targets().stream().anyMatch(each -> each.health() == FleetView.Health.UNKNOWN) ? 1 : 0;
    }

    private static void printDetail(FleetView.Target target) {
        Table hosts = new Table().row("HOST", "ADDRESS", "VERSION", "STATE", "NOTE");
        target.hosts().forEach(host -> hosts.row(host.id(), host.address(), host.version(), host.state(), host.note()));
        Table history = new Table().row("TIME", "EVENT");
        target.history().stream()
                .limit(SHOWN_EVENTS)
                .forEach(event -> history.row(time(event.atMillis()), event.text()));
        for (Table table : List.of(hosts, history)) {
            Terminal.OUT.println("");
            table.printTo(Terminal.OUT);
        }
    }
}
