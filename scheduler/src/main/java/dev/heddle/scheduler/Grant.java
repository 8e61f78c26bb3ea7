package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Room on one machine that one application holds. */
public final class Grant extends Owned {
    final Seat seat;
    final Machine machine;
    final AskKey key;

    final List<Integer> devices;
    final List<String> tags;
    final boolean master;
    final long grantedAt;

    Resources size;
    Resources charged;

    /** Its ask for more, while that waits. */
    @Nullable
    Ask growth;

    /** Until the master hears of it: the ask to which it returns if it is lost, and the rows that it was counted against. */
    @Nullable
    Ask ask;

    Ask.@Nullable Row hostRow;
    Ask.@Nullable Row rackRow;

    /** Whether it is kept back for a gang. */
    boolean held;

    /** The reservation for which it will be preempted. */
    @Nullable
    Reservation markedFor;

    Grant(Seat seat, Machine machine, Facts facts, Resources charged, long grantedAt) {
        this.seat = seat;
        this.machine = machine;
        this.charged = charged;
        this.grantedAt = grantedAt;
        key = facts.key();
        size = facts.size();
        devices = facts.devices();
        tags = facts.tags();
        master = facts.master();
    }

    /** What an agent can tell of a container, from which its grant is rebuilt. */
    public record Facts(AskKey key, Resources size, List<Integer> devices, List<String> tags, boolean master) {}

    public Applicant applicant() {
        return seat.applicant;
    }

    public Machine machine() {
        return machine;
    }

    public AskKey key() {
        return key;
    }

    /** What its master sees. The books may hold another size. */
    public Resources size() {
        return size;
    }

    public List<Integer> devices() {
        return devices;
    }

    public List<String> tags() {
        return tags;
    }

    public boolean isMaster() {
        return master;
    }

    /** The partition that was asked for, which for a guest is not its machine's. */
    public String partition() {
        return seat.partition.name;
    }
}
