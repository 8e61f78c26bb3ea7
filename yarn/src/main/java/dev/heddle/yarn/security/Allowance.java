package dev.heddle.yarn.security;

import static java.util.Objects.requireNonNull;

import dev.heddle.scheduler.queue.Governed;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;

/** How fast each user may call, and how many calls each may have under way. Any thread may call it. */
public final class Allowance {
    private static final double NANOS_IN_A_SECOND = 1e9;
    private static final long SWEEP_NANOS = Duration.ofSeconds(10).toNanos();

    private static final class Account {
        double credit;
        long refilledNanos;
        int underWay;
    }

    private final String calls;
    private final Governed<Integer> perSecond;
    private final int atOnce;
    private final LongSupplier nanos;
    private final Map<String, Account> accounts = new HashMap<>();
    private long sweptNanos;

    /**
     * A second's worth may come in one burst.
     *
     * @param calls what is counted, for refusals
     */
    public Allowance(String calls, Governed<Integer> perSecond, int atOnce, LongSupplier nanos) {
        this.calls = calls;
        this.perSecond = perSecond;
        this.atOnce = atOnce;
        this.nanos = nanos;
        this.sweptNanos = nanos.getAsLong();
    }

    /** For things that last, of which only the number is limited. */
    public static Allowance atOnce(String things, int atOnce) {
        return new Allowance(things, new Governed<>(Integer.MAX_VALUE, ""), atOnce, System::nanoTime);
    }

    /**
     * Counts a call, which is under way until {@link #end}.
     *
     * @param whose as the subject of a sentence
     * @throws OverLimit if it is one too many
     */
    public synchronized void begin(String whose) {
        long now = nanos.getAsLong();
        if (now - sweptNanos > SWEEP_NANOS) {
            sweptNanos = now;
            accounts.values().removeIf(idle -> idle.underWay == 0 && now - idle.refilledNanos > NANOS_IN_A_SECOND);
        }
        Account account = accounts.computeIfAbsent(whose, name -> {
            Account fresh = new Account();
            fresh.credit = perSecond.value();
            fresh.refilledNanos = now;
            return fresh;
        });
        account.credit = Math.min(
                perSecond.value(),
                account.credit + (now - account.refilledNanos) / NANOS_IN_A_SECOND * perSecond.value());
        account.refilledNanos = now;
        if (account.underWay >= atOnce) {
            throw new OverLimit(
                    "%s has %d %s under way, which is the limit. Wait for one to end.".formatted(whose, atOnce, calls));
        } else if (account.credit < 1) {
            throw new OverLimit("%s makes more than %d %s a second, which is the limit. Slow down, or raise %s."
                    .formatted(whose, perSecond.value(), calls, perSecond.setting()));
        }
        account.credit--;
        account.underWay++;
    }

    public synchronized void end(String whose) {
        requireNonNull(accounts.get(whose)).underWay--;
    }

    /** On the wire, it is a refusal that Hadoop's clients retry. */
    public static final class OverLimit extends RejectedExecutionException {
        private static final long serialVersionUID = 1;

        OverLimit(String message) {
            super(message);
        }
    }
}
