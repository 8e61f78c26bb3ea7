package dev.heddle.cli;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import dev.heddle.api.Why;
import dev.heddle.cli.shell.Terminal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "why", description = "Say what an application waits for, and which setting governs it.")
final class WhyCommand extends ApplicationQuery<WhyCommand.Answer> {
    /** The application is fetched only if no limit binds, and then says what is going on instead. */
    record Answer(
            List<Why.Reason> reasons, @JsonIgnore @Nullable ApplicationView application) {}

    @Override
    Answer fetch(Operations cluster) {
        List<Why.Reason> reasons = cluster.why(id).reasons();
        return new Answer(
                reasons, reasons.isEmpty() && !json ? cluster.application(id).application() : null);
    }

    @Override
    void print(Answer why, Terminal out) {
        if (why.application() != null) {
            out.println(unhindered(why.application()));
        }
        for (Why.Reason reason : why.reasons()) {
            out.println(reason.message() + (reason.setting() == null ? "" : "\n  Setting: " + reason.setting()));
        }
    }

    private static String unhindered(ApplicationView app) {
        if (app.state().hasEnded()) {
            String cause = app.outcome() == ApplicationView.Outcome.SUCCEEDED
                    ? ""
                    : " heddle app %s says why.".formatted(app.id());
            return "%s has ended: %s.%s".formatted(app.id(), app.status(), cause);
        }
        if (app.state() == ApplicationView.State.ACCEPTED && app.master() != null) {
            return "Its master is starting on %s, and has not registered yet. If that lasts, see heddle logs %s."
                    .formatted(app.master().node(), app.id());
        }
        return app.id() + " is not waiting for anything.";
    }
}
