package dev.heddle.cluster;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.scheduler.Applicant;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every application that is remembered: the live ones, and the latest to have ended. */
final class Roll {
    private final int maxEnded;
    private final Publisher publisher;
    private final Map<ApplicationKey, Application> byId = new HashMap<>();
    private final Set<Application> live = new LinkedHashSet<>();
    private final Set<Application> ended = new LinkedHashSet<>();

    Roll(int maxEnded, Publisher publisher) {
        this.maxEnded = maxEnded;
        this.publisher = publisher;
    }

    @Nullable
    Application find(ApplicationKey id) {
        return byId.get(id);
    }

    /** Null unless it has a place in a queue. */
    @Nullable
    Application findLive(ApplicationKey id) {
        Application application = byId.get(id);
        return application != null && application.applicant != null ? application : null;
    }

    Application get(ApplicationKey id) {
        Application application = byId.get(id);
        if (application == null) {
            throw new RefusedException(
                    RefusedException.Code.UNKNOWN_APPLICATION,
                    "No such application: %s. See `heddle apps` for those that there are.".formatted(id));
        }
        return application;
    }

    /** Null if it is unknown or has ended. */
    @Nullable
    Attempt findAttempt(AttemptKey id) {
        Application application = byId.get(id.application());
        Attempt attempt = application == null ? null : application.attempt;
        return attempt != null && attempt.id.number() == id.number() ? attempt : null;
    }

    Attempt attempt(AttemptKey id) {
        Attempt attempt = findAttempt(id);
        if (attempt == null) {
            throw new RefusedException(
                    RefusedException.Code.UNKNOWN_ATTEMPT, "%s is unknown, or has ended.".formatted(id));
        }
        return attempt;
    }

    /** Oldest first. */
    Collection<Application> live() {
        return live;
    }

    void addLive(Application application, Applicant applicant) {
        application.applicant = applicant;
        byId.put(application.id, application);
        applicant.setOwner(application);
        live.add(application);
        publisher.changed(application);
    }

    /** Adds it to the ended ones, of which the oldest may have to go. */
    void addEnded(Application application) {
        if (live.remove(application)) {
            application.applicant().setOwner(null);
        }
        application.applicant = null;
        application.attempt = null;
        byId.put(application.id, application);
        ended.add(application);
        publisher.changed(application);
        if (ended.size() > maxEnded) {
            forget(ended.iterator().next());
        }
    }

    void forget(Application application) {
        if (ended.remove(application)) {
            byId.remove(application.id);
            publisher.forget(application);
        }
    }
}
