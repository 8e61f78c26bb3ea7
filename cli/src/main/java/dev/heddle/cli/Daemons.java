package dev.heddle.cli;

import dev.heddle.agent.AgentConfig;
import dev.heddle.cli.fleet.FleetWatch;
import dev.heddle.cli.indexer.IndexerConfig;
import dev.heddle.cli.shell.Logging;
import dev.heddle.manager.config.ManagerConfig;
import dev.heddle.router.config.RouterConfig;
import dev.heddle.router.web.RouterConsole;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Rehearsal;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.queues.QueueSource;
import dev.heddle.yarn.security.Exposures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What takes knowledge of every daemon's settings, since they all share the same files. */
public final class Daemons {
    public static final List<Consumer<Settings>> READERS = List.of(
            ManagerConfig::read,
            AgentConfig::read,
            IndexerConfig::read,
            FleetWatch::new,
            RouterConfig::check,
            RouterConsole.Config::check);

    private static final Logger LOG = LoggerFactory.getLogger(Daemons.class);

    private Daemons() {}

    /**
     * Logs each key that no daemon honours, and each unsafe combination. A value that only another daemon would refuse
     * is that one's business.
     */
    static void nameIgnoredKeys(Settings settings) {
        Logging.mute(Settings.class); // Reading again would repeat its warnings.
        Set<Problem> exposures = new LinkedHashSet<>();
        Consumer<Settings> queues = site -> {
            QueueSource source = QueueSource.read(site);
            source.compile(site).exposure(source, site).ifPresent(exposures::add);
        };
        Rehearsal.problems(
                        settings,
                        Stream.concat(Stream.of(queues), READERS.stream()).toList())
                .stream()
                .filter(problem -> !problem.isError())
                .forEach(problem -> LOG.warn("{}", problem));
        exposures.addAll(Exposures.in(settings));
        exposures.forEach(problem -> LOG.warn("{}", problem));
    }
}
