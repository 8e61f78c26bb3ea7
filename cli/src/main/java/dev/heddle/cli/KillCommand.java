package dev.heddle.cli;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.Operations;
import dev.heddle.cli.shell.Terminal;
import picocli.CommandLine.Command;

@Command(name = "kill", description = "Kill an application. You must be signed in.")
final class KillCommand extends ApplicationQuery<ApplicationView> {

    @Override
    ApplicationView fetch(Operations cluster) {
        // Read first, so that a wrong id is not reported as a missing token.
        try {
            ApplicationView before = cluster.application(id).application();
            return before.state().hasEnded() ? before : cluster.kill(id);
        } catch (ApiException e) {
            // A user may be on the modify list and not on the view list.
            if (e.code() == ApiException.Code.FORBIDDEN) {
                return cluster.kill(id);
            }
            throw e;
        }
    }

    @Override
    void print(ApplicationView app, Terminal out) {
        out.println(
                app.state() == ApplicationView.State.KILLED
                        ? "Killed " + app.id()
                        : "%s had already ended: %s".formatted(app.id(), app.status()));
    }
}
