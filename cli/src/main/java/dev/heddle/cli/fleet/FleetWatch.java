package dev.heddle.cli.fleet;

import dev.heddle.api.ApiException;
import dev.heddle.api.FleetView;
import dev.heddle.cli.shell.Installation;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Layers;
import dev.heddle.yarn.config.Settings;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** The fleet for the manager's console, which cannot import it. Nothing is read until a page asks. Any thread may call. */
public final class FleetWatch implements Supplier<FleetView> {
    /** A look calls each target's cloud, so browsers share one. */
    private static final Duration FRESH = Duration.ofSeconds(5);

    private final Optional<Path> folder;
    private FleetView last = FleetView.NONE;
    private Instant staleAt = Instant.EPOCH;

    public FleetWatch(Settings settings) {
        folder = settings.optionalText("heddle.fleet.config").value().map(settings.dir()::resolve);
    }

    @Override
    public synchronized FleetView get() {
        if (folder.isPresent() && Instant.now().isAfter(staleAt)) {
            try {
                Fleet fleet = new Fleet(Layers.in(folder.get()), Installation.home());
                last = fleet.status(fleet.layers().targets());
            } catch (FleetException | UncheckedIOException e) {
                throw new ApiException(ApiException.Code.UNAVAILABLE, FleetException.describe(e));
            }
            staleAt = Instant.now().plus(FRESH);
        }
        return last;
    }
}
