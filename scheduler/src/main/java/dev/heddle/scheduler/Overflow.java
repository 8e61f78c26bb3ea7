package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The asks for which this cluster has no room, and which another's nodes could serve. They go on competing here meanwhile. */
public final class Overflow {
    /** Of one application at a time. */
    public static final int MAX_ASKS = 256;

    private final Partitions partitions;
    private final Asks asks;
    private final Conditions conditions;

    /** One container of an ask has been found elsewhere, and its master has not heard yet. */
    public static final class Claim {
        private final Ask ask;

        private Claim(Ask ask) {
            this.ask = ask;
        }
    }

    Overflow(Partitions partitions, Asks asks, Conditions conditions) {
        this.partitions = partitions;
        this.asks = asks;
        this.conditions = conditions;
    }

    /** Their totals, with no places. */
    public List<AskRow> of(Applicant applicant) {
        List<AskRow> rows = new ArrayList<>(0);
        partitions.standard.refresh();
        for (Ask ask : applicant.asks.values()) {
            if (mayLeave(ask) && !partitions.standard.index.fitting().contains(ask.shape.number())) {
                rows.add(AskRow.anywhere(ask.key, ask.size, ask.count()));
                if (rows.size() == MAX_ASKS) {
                    break;
                }
            }
        }
        return rows;
    }

    /** Whether the application waits for anything that is not bound to this cluster. */
    public boolean anyMayLeave(Applicant applicant) {
        return applicant.asks.values().stream().anyMatch(this::mayLeave);
    }

    public List<String> blacklist(Applicant applicant) {
        return applicant.blacklist.stream().sorted().toList();
    }

    /** What the nodes with no label have free. A resource that is not counted here never runs out. */
    public Resources spare() {
        Resources free = partitions.standard.free();
        return Resources.of(
                free.memoryMib(), conditions.tuning().memoryOnly() ? Resources.UNLIMITED : free.milliCores());
    }

    /** Counts a container against its ask. Null if that no longer wants one like it. */
    public @Nullable Claim take(Applicant applicant, AskKey key, Resources size) {
        Ask ask = applicant.asks.get(key);
        if (ask == null || !mayLeave(ask) || ask.size.memoryMib() > size.memoryMib()) {
            return null;
        }
        asks.take(ask);
        return new Claim(ask);
    }

    public void delivered(Claim claim) {
        asks.delivered(claim.ask);
    }

    /** The container has gone before its master heard of it, and is still wanted. */
    public void putBack(Claim claim) {
        asks.wantAgain(claim.ask);
        asks.delivered(claim.ask);
    }

    /** Labels, places, tags and resource types mean nothing in another cluster, and a gang must start together. */
    private boolean mayLeave(Ask ask) {
        return ask.isDue()
                && ask.applicant.formation == null
                && ask.growth == null
                && ask.total.relax
                && ask.constraint == null
                && ask.tags.isEmpty()
                && ask.seat.partition == partitions.standard
                && ask.size.length() <= Resources.CORES + 1;
    }
}
