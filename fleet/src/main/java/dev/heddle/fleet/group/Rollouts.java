package dev.heddle.fleet.group;

import static java.util.Objects.requireNonNull;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.orders.Rollout;
import dev.heddle.fleet.provider.Deployer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides a rollout's next move from the orders and the hosts alone, so that any process can make it, after any crash.
 *
 * @param batch hosts at a time, or with {@code isPercent} their share of the group
 * @param timeout for one batch
 */
record Rollouts(int batch, boolean isPercent, Duration timeout) {
    private static final int MAX_EARLIER = 20;

    static Rollouts read(Values values, Duration drainTimeout) {
        String key = "fleet.rollout.batch";
        Matcher batch = Pattern.compile("([1-9]\\d{0,3}) ?(%?)")
                .matcher(values.text(key, "25%").strip());
        if (!batch.matches()) {
            throw values.invalid(key, "write a number of hosts, such as 5, or a share, such as 25%.");
        }
        return new Rollouts(
                Integer.parseInt(batch.group(1)),
                !batch.group(2).isEmpty(),
                values.time("fleet.rollout.timeout", drainTimeout.plusMinutes(30)));
    }

    static Orders deploy(Orders orders, Release release, Instant now) {
        Rollout rollout = orders.rollout();
        if (rollout == null) {
            return start(orders, release, false, now).note(now, "Deploying " + release.version());
        }
        if (!rollout.candidate().equals(release)) {
            throw new FleetException(
                    "The rollout of %s has not ended. Finish it by deploying %1$s again, or undo it with heddle fleet rollback."
                            .formatted(rollout.candidate().version()));
        }
        return orders;
    }

    static Orders rollBack(Orders orders, Instant now) {
        Rollout rollout = orders.rollout();
        if (rollout != null) {
            return rollout.rollback() || rollout.isReturning()
                    ? orders
                    : turnBack(orders, rollout, "An operator stopped it.", now);
        }
        if (orders.earlier().isEmpty()) {
            throw new FleetException("There is no earlier version to go back to.");
        }
        Release previous = orders.earlier().get(orders.earlier().size() - 1);
        return start(orders, previous, true, now).note(now, "Going back to " + previous.version());
    }

    Orders advance(Orders orders, List<Host> all, Instant now) {
        Rollout rollout = orders.rollout();
        if (rollout == null) {
            return orders;
        }
        List<Host> hosts = all.stream().filter(host -> !host.isLeaving()).toList();
        if (!rollout.isReturning() && !rollout.batch().isEmpty() && Collections.disjoint(ids(all), rollout.ahead())) {
            // Otherwise a version that kills machines would be tried on each in turn.
            return turnBack(orders, rollout, "Every machine that it was tried on is gone.", now);
        }
        boolean isLate =
                now.isAfter(Instant.ofEpochMilli(rollout.batchAtMillis()).plus(timeout));
        return rollout.isReturning()
                ? retreat(orders, rollout, hosts, isLate, now)
                : proceed(orders, rollout, hosts, isLate, now);
    }

    /** The next move where the cloud's own service does the batches. */
    static Orders advance(Orders orders, Deployer deployer, Instant now) {
        Rollout rollout = orders.rollout();
        if (rollout == null) {
            return orders;
        }
        Release wanted = orders.wanted();
        Optional<String> failure = wanted == null
                ? Optional.of("").filter(unused -> deployer.stopBefore(orders.attempt()))
                : deployer.deploy(wanted, orders.attempt()).map(Deployer.Outcome::failure);
        if (failure.isEmpty()) {
            return orders;
        }
        if (rollout.isReturning()) {
            return rolledBack(
                    orders, rollout, failure.get().isEmpty() ? "" : ", but not everywhere. " + failure.get(), now);
        }
        return failure.get().isEmpty()
                ? orders.settle(wanted, earlier(orders, rollout), null)
                        .note(now, "Deployed " + rollout.candidate().version())
                : turnBack(orders, rollout, failure.get(), now);
    }

    private Orders proceed(Orders orders, Rollout rollout, List<Host> hosts, boolean isLate, Instant now) {
        Release candidate = rollout.candidate();
        List<Host> ahead = hosts.stream()
                .filter(host -> rollout.ahead().contains(host.id()))
                .toList();
        for (Host host : ahead) {
            Optional<String> cause = host.news()
                    .flatMap(report -> report.failureOf(candidate, orders.attempt())
                            .or(() -> Optional.of(report.sickness())
                                    .filter(sickness -> !sickness.isEmpty() && candidate.equals(report.running()))));
            if (cause.isPresent()) {
                return turnBack(orders, rollout, host.id() + ": " + cause.get(), now);
            }
        }
        // Hosts that do not report are passed over, and catch up by themselves. But some host must prove the version.
        List<Host> rest = hosts.stream()
                .filter(host ->
                        !rollout.ahead().contains(host.id()) && host.news().isPresent())
                .toList();
        List<Host> awaited = ahead.isEmpty() && rest.isEmpty()
                ? hosts
                : ahead.stream()
                        .filter(host -> !host.isReady() || !candidate.equals(host.running()))
                        .toList();
        if (!awaited.isEmpty()) {
            return isLate
                    ? turnBack(
                            orders,
                            rollout,
                            "%s did not become ready within %d s (fleet.rollout.timeout)."
                                    .formatted(ids(awaited), timeout.toSeconds()),
                            now)
                    : orders;
        }
        if (rest.isEmpty()) {
            return orders.settle(candidate, earlier(orders, rollout), null)
                    .note(
                            now,
                            hosts.isEmpty()
                                    ? "Set %s. There is no host to try it on.".formatted(candidate.version())
                                    : "Deployed " + candidate.version());
        }
        int size = orders.settled() == null ? rest.size() : ahead.isEmpty() ? 1 : batchSize(hosts.size());
        SortedSet<String> next = ids(rest.stream().limit(size).toList());
        SortedSet<String> moved = new TreeSet<>(rollout.ahead());
        moved.addAll(next);
        return orders.with(moving(orders, rollout, moved, next, null, now))
                .note(now, "Moving %s to %s".formatted(String.join(", ", next), candidate.version()));
    }

    /** A host that cannot go back keeps what it runs, and does not hold up the others. */
    private Orders retreat(Orders orders, Rollout rollout, List<Host> hosts, boolean isLate, Instant now) {
        boolean isMoving = hosts.stream()
                .filter(host -> rollout.batch().contains(host.id()))
                .flatMap(host -> host.news().stream())
                .anyMatch(report ->
                        report.serial() < rollout.batchSerial() || report.activity() == Report.Activity.UPDATING);
        if (isMoving && !isLate) {
            return orders;
        }
        SortedSet<String> next = ids(hosts.stream()
                .filter(host -> rollout.ahead().contains(host.id()))
                .limit(batchSize(hosts.size()))
                .toList());
        if (next.isEmpty()) {
            Release settled = orders.settled();
            SortedSet<String> stuck = ids(hosts.stream()
                    .filter(host -> host.report() != null && !Objects.equals(host.running(), settled))
                    .toList());
            return rolledBack(orders, rollout, stuck.isEmpty() ? "" : ", except on " + String.join(", ", stuck), now);
        }
        return orders.with(back(orders, rollout, next, requireNonNull(rollout.failure()), now))
                .note(now, "Moving %s back".formatted(String.join(", ", next)));
    }

    private static Orders rolledBack(Orders orders, Rollout rollout, String exceptions, Instant now) {
        Release settled = orders.settled();
        return orders.settle(settled, orders.earlier(), rollout.failure())
                .note(now, "Rolled back to " + (settled == null ? "no version" : settled.version()) + exceptions);
    }

    private static Orders start(Orders orders, Release release, boolean isRollback, Instant now) {
        return orders.nextAttempt()
                .with(new Rollout(
                        release,
                        isRollback,
                        new TreeSet<>(),
                        new TreeSet<>(),
                        orders.serial() + 1,
                        now.toEpochMilli(),
                        null));
    }

    private static Orders turnBack(Orders orders, Rollout rollout, String cause, Instant now) {
        return orders.nextAttempt()
                .with(back(orders, rollout, rollout.batch(), cause, now))
                .note(
                        now,
                        "Stopped the rollout of %s. %s"
                                .formatted(rollout.candidate().version(), cause));
    }

    private static Rollout back(Orders orders, Rollout rollout, SortedSet<String> batch, String cause, Instant now) {
        SortedSet<String> ahead = new TreeSet<>(rollout.ahead());
        ahead.removeAll(batch);
        return moving(orders, rollout, ahead, batch, cause, now);
    }

    private static Rollout moving(
            Orders orders,
            Rollout rollout,
            SortedSet<String> ahead,
            SortedSet<String> batch,
            @Nullable String failure,
            Instant now) {
        return new Rollout(
                rollout.candidate(),
                rollout.rollback(),
                ahead,
                batch,
                orders.serial() + 1,
                now.toEpochMilli(),
                failure);
    }

    /** A rollback takes its version off the list, so a second one goes further back and not to the bad version again. */
    private static List<Release> earlier(Orders orders, Rollout rollout) {
        List<Release> earlier = new ArrayList<>(orders.earlier());
        Release settled = orders.settled();
        if (rollout.rollback()) {
            earlier.remove(earlier.size() - 1);
        } else if (settled != null && !settled.equals(rollout.candidate())) {
            earlier.add(settled);
        }
        return earlier.subList(Math.max(0, earlier.size() - MAX_EARLIER), earlier.size());
    }

    private int batchSize(int hosts) {
        return isPercent ? Math.max(1, hosts * batch / 100) : batch;
    }

    private static SortedSet<String> ids(List<Host> hosts) {
        return hosts.stream().map(Host::id).collect(Collectors.toCollection(TreeSet::new));
    }
}
