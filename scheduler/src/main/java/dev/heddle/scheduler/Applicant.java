package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.ask.Gang;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An application as the scheduler sees it: its queue, its asks and what it holds. It lasts through all attempts. */
public final class Applicant extends Owned {
    static final Comparator<Applicant> BY_TURN = Comparator.<Applicant>comparingLong(
                    applicant -> -(long) applicant.priority)
            .thenComparingLong(applicant -> applicant.serial);

    final String id;
    final String user;
    final long serial;
    final Terms terms;
    final Map<AskKey, Ask> asks = new LinkedHashMap<>();
    final List<Seat> seats = new ArrayList<>(1);
    final Set<String> blacklist = new HashSet<>();
    final Set<Grant> marked = new LinkedHashSet<>();
    final Tally granted;

    Queue queue;
    int priority;
    boolean admitted;
    int containers;

    /** Host and rack rows over all of its asks. */
    int rows;

    /** What its master counts against the masters' share, and where. */
    Resources masterCharge = Resources.NONE;

    Partition home;

    @Nullable
    Ask masterAsk;

    @Nullable
    Grant masterGrant;

    Set<String> masterAvoids = Set.of();
    Estimates estimates = Estimates.NONE;

    /** Set until its gang has been granted. */
    Gangs.@Nullable Formation formation;

    /**
     * What an application says of itself.
     *
     * @param id as people see it
     * @param priority null for the queue's default
     * @param master the rows of its master's ask; empty for an unmanaged master
     * @param partition for asks that name none; null for the queue's default
     * @param gpuShare the thousandths that each of its asks for exactly one GPU takes of it
     * @param parent the application that started it, and is taken to wait for it
     */
    public record Terms(
            String id,
            String user,
            String name,
            @Nullable Integer priority,
            List<AskRow> master,
            @Nullable String partition,
            @Nullable Gang gang,
            long gpuShare,
            @Nullable Applicant parent) {}

    Applicant(Terms terms, Queue queue, Partition home, Conditions conditions) {
        this.terms = terms;
        this.queue = queue;
        this.home = home;
        id = terms.id();
        user = terms.user();
        serial = conditions.nextSerial();
        granted = new Tally(conditions.types);
    }

    public String queuePath() {
        return queue.path;
    }

    public Admission queueRules() {
        return queue.spec.admission();
    }

    public int priority() {
        return priority;
    }

    /** The sum of the sizes that its master sees. */
    public Resources granted() {
        return granted.value();
    }

    /** Those by which it is charged. */
    public Estimates estimates() {
        return estimates;
    }

    public Resources waiting() {
        Resources waiting = Resources.NONE;
        for (Seat seat : seats) {
            waiting = waiting.plus(seat.waiting.value());
        }
        return waiting;
    }

    public boolean isWaiting() {
        for (Seat seat : seats) {
            if (seat.waitingCount > 0) {
                return true;
            }
        }
        return !admitted;
    }

    /** Its grants that will be preempted. */
    public Set<Grant> marked() {
        return Collections.unmodifiableSet(marked);
    }

    /** Its master's ask, then the others. */
    Stream<Ask> allAsks() {
        return Stream.concat(Stream.ofNullable(masterAsk), asks.values().stream());
    }

    Seat seat(Partition partition) {
        for (Seat seat : seats) {
            if (seat.partition == partition) {
                return seat;
            }
        }
        Account account = partition.account(queue);
        Seat seat = new Seat(this, account);
        seat.attach(account);
        seats.add(seat);
        return seat;
    }
}
