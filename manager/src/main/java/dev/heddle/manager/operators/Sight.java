package dev.heddle.manager.operators;

import dev.heddle.api.ApplicationView;
import dev.heddle.api.Notice;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.store.history.Entry;
import org.apache.commons.lang3.StringUtils;

/** What one caller may see of applications, for one request. */
record Sight(Caller caller, Published published, Views views) {
    boolean mayView(Entry.Application application) {
        return Gatekeeper.mayView(caller, application, published.queues());
    }

    boolean mayView(ApplicationStatus status) {
        return caller.administrator() || mayView(published.entry(status));
    }

    /** False for one that memory has forgotten, unless the caller sees everything. */
    boolean mayView(ApplicationKey id) {
        return caller.administrator()
                || published.application(id).filter(this::mayView).isPresent();
    }

    /** For what is about a user's work, but about no one application. */
    boolean mayViewWorkOf(String user) {
        return caller.administrator() || caller.user().equals(user);
    }

    boolean mayView(Notice notice) {
        return notice.user() == null
                || mayViewWorkOf(notice.user())
                || ApplicationKey.parse(StringUtils.substringAfterLast(notice.page(), "/"))
                        .filter(this::mayView)
                        .isPresent();
    }

    /** In outline, if the caller may not view it. */
    ApplicationView view(Entry.Application application) {
        ApplicationView whole = views.application(application.status(), published.uploads());
        return mayView(application) ? whole : whole.outline();
    }
}
