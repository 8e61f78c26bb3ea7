package dev.heddle.scheduler;

import dev.heddle.scheduler.index.Shape;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Room under queues' maxima that is kept for one ask as it comes free. A queue at its maximum starves a large ask just as
 * a full cluster does. No machine is held, so other queues lose nothing.
 */
final class QueueHold {
    final Ask ask;
    final Shape shape;

    /** When it was made, or room last came free. */
    long progressAt;

    private final Seat seat;
    private Resources lastRoom;

    private QueueHold(Ask ask) {
        this.ask = ask;
        seat = ask.seat;
        shape = ask.shape;
        progressAt = seat.conditions.now;
        lastRoom = room();
    }

    /** A queue holds for one ask at a time. */
    static void makeIfFree(Ask ask) {
        List<Account> capped = cappedAbove(ask.seat);
        Resources size = ask.shape.size();
        if (capped.stream().allMatch(account -> account.hold == null && size.fitsIn(account.maximum))) {
            QueueHold hold = new QueueHold(ask);
            ask.seat.hold = hold;
            capped.forEach(account -> account.hold = hold);
            ask.seat.rerankUpward();
        }
    }

    void noteProgress() {
        Resources room = room();
        if (!room.fitsIn(lastRoom)) {
            progressAt = seat.conditions.now;
            lastRoom = room;
        }
    }

    void cancel() {
        seat.hold = null;
        for (Account at = seat.account; at != null; at = at.above) {
            at.hold = at.hold == this ? null : at.hold;
        }
        seat.rerankUpward();
    }

    private Resources room() {
        return cappedAbove(seat).stream()
                .map(account -> account.maximum.less(account.used.value()))
                .reduce(shape.size(), Resources::min);
    }

    private static List<Account> cappedAbove(Seat seat) {
        return Stream.iterate(seat.account, Objects::nonNull, account -> account.above)
                .filter(account -> account.ceiling != null)
                .toList();
    }
}
