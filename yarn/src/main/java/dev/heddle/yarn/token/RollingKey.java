package dev.heddle.yarn.token;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/**
 * A key that is replaced on a schedule, in two steps: the next key is announced, and takes over once all who need it have
 * had time to hear of it. Any thread reads it; one thread rolls it.
 */
public final class RollingKey {
    /**
     * How keys are made and rolled.
     *
     * @param interval from one announcement to the next
     * @param notice from an announcement until that key takes over
     */
    public record Policy(String algorithm, int bits, Duration interval, Duration notice) {}

    private static final SecureRandom RANDOM = new SecureRandom();

    private final Policy policy;
    private volatile List<SigningKey> keys;
    private long announcedMillis;

    /**
     * Starts the schedule.
     *
     * @param earlier the {@link #keys()} of an earlier run, or none to make a new key
     */
    public RollingKey(Policy policy, List<SigningKey> earlier, long steadyMillis) {
        this.policy = policy;
        this.keys = earlier.isEmpty() ? List.of(generate(policy, RANDOM.nextInt())) : List.copyOf(earlier);
        this.announcedMillis = steadyMillis;
    }

    private static SigningKey generate(Policy policy, int id) {
        byte[] secret = new byte[(policy.bits() + 7) / 8];
        RANDOM.nextBytes(secret);
        return new SigningKey(policy.algorithm(), id, ByteString.copyFrom(secret));
    }

    /** The current key, and then the next one if it has been announced. */
    public List<SigningKey> keys() {
        return keys;
    }

    public SigningKey current() {
        return keys.get(0);
    }

    /** The announced key, or else the current one. */
    public SigningKey newest() {
        List<SigningKey> now = keys;
        return now.get(now.size() - 1);
    }

    /**
     * Takes the next step if it is due.
     *
     * @param keep sees the new keys before anything is signed with them. If it throws, the step is not taken.
     */
    public void roll(long steadyMillis, Consumer<List<SigningKey>> keep) {
        boolean announced = keys.size() > 1;
        if (steadyMillis - announcedMillis < (announced ? policy.notice() : policy.interval()).toMillis()) {
            return;
        }
        List<SigningKey> after = announced
                ? List.of(newest())
                : List.of(current(), generate(policy, current().id() + 1));
        keep.accept(after);
        keys = after;
        if (!announced) {
            announcedMillis = steadyMillis;
        }
    }
}
