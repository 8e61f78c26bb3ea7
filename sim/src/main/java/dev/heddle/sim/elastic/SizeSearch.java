package dev.heddle.sim.elastic;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * Finds the smallest constant size that is quick enough. Each try plays the whole trace, and bisection would take ten. But the
 * delay falls roughly as a power of the size, so two tries point close to the answer. It takes more nodes never to be slower.
 */
final class SizeSearch {
    /** After this many tries the delay is plainly no such power, and it bisects. */
    private static final int MAX_AIMED = 7;

    private final IntFunction<Optional<Bill>> play;
    private final double leastSeconds;
    private final double mostSeconds;
    private final List<Bill> played = new ArrayList<>();

    /**
     * Both times are a job's mean.
     *
     * @param play gives nothing for a size that it has given up as too small
     * @param leastSeconds if no job waits
     * @param mostSeconds what is quick enough
     */
    SizeSearch(IntFunction<Optional<Bill>> play, double leastSeconds, double mostSeconds) {
        this.play = play;
        this.leastSeconds = leastSeconds;
        this.mostSeconds = mostSeconds;
    }

    /** Empty if no size within the bounds is quick enough. */
    Optional<Bill> smallest(int min, int max, int guess) {
        int tooFew = min - 1;
        int enough = max + 1;
        Optional<Bill> best = Optional.empty();
        double next = guess;
        for (int tries = 1; enough - tooFew > 1 && mostSeconds >= leastSeconds; tries++) {
            int size = (int) Math.max(tooFew + 1, Math.min(enough - 1, Math.ceil(next)));
            Optional<Bill> bill = play.apply(size);
            bill.ifPresent(played::add);
            if (bill.filter(each -> each.meanJobSeconds() <= mostSeconds).isPresent()) {
                best = bill;
                enough = size;
            } else {
                tooFew = size;
            }
            double between = best.isEmpty() ? 2.0 * tooFew : tooFew < min ? 0.7 * enough - 1 : (tooFew + enough) / 2.0;
            double aim = bill.isPresent() && tries < MAX_AIMED ? aim() : Double.NaN;
            next = aim > tooFew - 1 && aim < enough + 1 ? Math.max(size / 2.0, Math.min(size * 3.0, aim)) : between;
        }
        return best;
    }

    /** Where the line through the two nearest tries meets the limit, on logarithmic axes. Not a number if there is no such line. */
    private double aim() {
        if (played.size() < 2) {
            return Double.NaN;
        }
        played.sort(Comparator.comparingDouble(bill -> Math.abs(miss(bill))));
        Bill one = played.get(0);
        Bill other = played.get(1);
        return one.peakNodes()
                * Math.pow((double) other.peakNodes() / one.peakNodes(), miss(one) / (miss(one) - miss(other)));
    }

    private double miss(Bill bill) {
        return Math.log((bill.meanJobSeconds() - leastSeconds) / (mostSeconds - leastSeconds));
    }
}
