package dev.heddle.cluster.scenario;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.Submission;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.resource.Resources;
import java.time.Duration;
import java.util.List;

/** A submission being described. Unless it is given a master, that is unmanaged. */
public final class Job {
    final String queue;
    final List<AskRow> asks;
    String user = "ana";
    boolean keepsContainers;
    private List<AskRow> master = List.of();
    private List<String> tags = List.of();
    private int attempts;
    private Duration failureWindow;
    private Duration lifetime;

    private Job(String queue, List<AskRow> asks) {
        this.queue = queue;
        this.asks = asks;
    }

    /** Each of its masters sends the asks when it has registered. */
    public static Job job(String queue, AskRow... asks) {
        return new Job(queue, List.of(asks));
    }

    public Job by(String name) {
        user = name;
        return this;
    }

    public Job master(Resources size) {
        master = List.of(AskRow.anywhere(new AskKey(0, -1), size, 1));
        return this;
    }

    public Job tags(String... given) {
        tags = List.of(given);
        return this;
    }

    public Job attempts(int limit, Duration window) {
        attempts = limit;
        failureWindow = window;
        return this;
    }

    public Job keepingContainers() {
        keepsContainers = true;
        return this;
    }

    public Job lifetime(Duration limit) {
        lifetime = limit;
        return this;
    }

    public Command.Submit submit(ApplicationKey id) {
        return new Command.Submit(
                new Caller(user, List.of(), false),
                new Submission(
                        id,
                        user,
                        "job",
                        "TEST",
                        queue,
                        null,
                        tags,
                        master,
                        null,
                        attempts,
                        failureWindow,
                        keepsContainers,
                        lifetime,
                        Access.NOBODY,
                        Origin.UNKNOWN));
    }
}
