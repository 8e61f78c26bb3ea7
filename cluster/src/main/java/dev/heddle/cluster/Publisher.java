package dev.heddle.cluster;

import java.util.ArrayList;
import java.util.List;

/** Publishes each application that has changed, once for each batch of commands. */
final class Publisher {
    private final Turn turn;
    private final List<Application> stale = new ArrayList<>();

    Publisher(Turn turn) {
        this.turn = turn;
    }

    void changed(Application application) {
        if (!application.stale) {
            application.stale = true;
            stale.add(application);
        }
    }

    void forget(Application application) {
        if (application.stale) {
            stale.remove(application);
        }
        turn.emit(new Effect.Forget(application.id));
    }

    void flush() {
        for (Application application : stale) {
            application.stale = false;
            publish(application);
        }
        stale.clear();
    }

    void publish(Application application) {
        application.useIsStale = false;
        if (!application.reasons.isEmpty() && !application.needsExplaining()) {
            application.reasons = List.of();
        }
        turn.emit(new Effect.PublishApplication(application.status(turn.steadyMillis())));
    }
}
