package dev.heddle.agent.logs;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * The books of whose logs are on this node: the applications that run, and those that have ended, which are stored. Whoever
 * uploads or deletes an application's logs first takes them in hand, so no two do that at once. Any thread may call it.
 */
final class Custody {
    /** One stay of an application on this node. Each has its own rounds of rolling, so two are never equal. */
    static final class Running {
        final LogBundle bundle;
        final UploadPolicy policy;

        Running(LogBundle bundle, UploadPolicy policy) {
            this.bundle = bundle;
            this.policy = policy;
        }
    }

    /** An application that has logs here. */
    record Held(ApplicationId application, Account owner, boolean hasEnded) {}

    private final Shelf shelf;
    private final Map<ApplicationId, Running> running = new HashMap<>();
    private final Map<ApplicationId, Finished> waiting = new HashMap<>();
    private final Set<ApplicationId> inHand = new HashSet<>();

    Custody(Shelf shelf) {
        this.shelf = shelf;
    }

    /** Reads what an earlier agent stored. */
    synchronized void recover() throws IOException {
        shelf.readAll(Finished::from).stream()
                .sorted(Comparator.comparing(Finished::at))
                .forEach(this::await);
    }

    /** Returns false if its application is running already. */
    synchronized boolean begin(Running stay) {
        return running.putIfAbsent(stay.bundle.application(), stay) == null;
    }

    /** Returns whether the end is stored. */
    synchronized boolean end(Finished finished) {
        running.remove(finished.bundle().application());
        boolean stored = shelf.tryPut(finished.name(), finished.toFields());
        await(finished);
        return stored;
    }

    /** An application that has come back and ended again has one record, for all of its logs. */
    private void await(Finished finished) {
        Finished earlier = waiting.put(finished.bundle().application(), finished);
        if (earlier != null && !earlier.name().equals(finished.name())) {
            shelf.remove(earlier.name());
        }
    }

    synchronized Finished markUploaded(Finished finished) {
        Finished uploaded = new Finished(finished.bundle(), finished.at(), true);
        if (waiting.replace(finished.bundle().application(), finished, uploaded)) {
            shelf.tryPut(uploaded.name(), uploaded.toFields());
        }
        return uploaded;
    }

    synchronized void forget(Finished finished) {
        if (waiting.remove(finished.bundle().application(), finished)) {
            shelf.remove(finished.name());
            notifyAll();
        }
    }

    /** Returns once every application that has ended is forgotten, or at the limit. */
    synchronized void awaitForgotten(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!waiting.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    synchronized List<Running> running() {
        return List.copyOf(running.values());
    }

    synchronized Optional<Running> running(ApplicationId application) {
        return Optional.ofNullable(running.get(application));
    }

    /** The oldest comes first. */
    synchronized List<Finished> finished() {
        return waiting.values().stream()
                .sorted(Comparator.comparing(Finished::at))
                .toList();
    }

    synchronized Optional<Finished> finished(ApplicationId application) {
        return Optional.ofNullable(waiting.get(application));
    }

    synchronized Optional<LogBundle> bundleOf(ApplicationId application) {
        return running(application)
                .map(stay -> stay.bundle)
                .or(() -> finished(application).map(Finished::bundle));
    }

    /** Those that have ended come first, the oldest at the front. */
    synchronized List<Held> held() {
        return Stream.concat(
                        finished().stream()
                                .map(Finished::bundle)
                                .filter(bundle -> !running.containsKey(bundle.application()))
                                .map(bundle -> new Held(bundle.application(), bundle.owner(), true)),
                        running.values().stream()
                                .map(stay -> new Held(stay.bundle.application(), stay.bundle.owner(), false)))
                .toList();
    }

    synchronized boolean isCurrent(Finished finished) {
        return finished.equals(waiting.get(finished.bundle().application()));
    }

    synchronized boolean isCurrent(Running stay) {
        return stay.equals(running.get(stay.bundle.application()));
    }

    /** An application can come back to a node after the agent was stopped, and then its logs must wait. */
    synchronized boolean take(Finished finished) {
        ApplicationId application = finished.bundle().application();
        return isCurrent(finished) && !running.containsKey(application) && inHand.add(application);
    }

    synchronized boolean take(Running stay) {
        return isCurrent(stay) && inHand.add(stay.bundle.application());
    }

    synchronized void putDown(ApplicationId application) {
        inHand.remove(application);
    }
}
