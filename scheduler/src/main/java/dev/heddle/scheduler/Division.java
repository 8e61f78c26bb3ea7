package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides resources among claims by progressive filling: all rise together at their own rates, and each stops when it has
 * all it wants or a resource that it needs runs out.
 */
final class Division {
    private static final int HALVINGS = 48;

    /** The rate of a claim with no weight, which gets only what nobody else wants. */
    private static final double WEIGHTLESS = 1e-9;

    private Division() {}

    /** Gets at least its floor and at most its cap, and between them grows along its direction in proportion to its weight. */
    record Claim(Resources floor, Resources cap, Resources direction, double weight) {
        private double at(double level, int type) {
            return Math.min(
                    (double) cap.get(type),
                    Math.max((double) floor.get(type), level * Math.max(weight, WEIGHTLESS) * direction.get(type)));
        }
    }

    static List<Resources> divide(Resources whole, List<Claim> claims) {
        int types = whole.length();
        double[] levels = new double[claims.size()];
        boolean[] stopped = new boolean[claims.size()];
        for (int round = 0; round < types; round++) {
            // Weights span many orders of magnitude, so the level is searched for by its exponent.
            double low = -60;
            double high = 60;
            raise(levels, stopped, high);
            if (overdrawn(whole, claims, levels, stopped) < 0) {
                break;
            }
            for (int i = 0; i < HALVINGS; i++) {
                double middle = (low + high) / 2;
                raise(levels, stopped, middle);
                if (overdrawn(whole, claims, levels, stopped) < 0) {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            raise(levels, stopped, high);
            int exhausted = overdrawn(whole, claims, levels, stopped);
            raise(levels, stopped, low);
            for (int i = 0; i < stopped.length; i++) {
                stopped[i] |= claims.get(i).direction().get(exhausted) > 0;
            }
        }
        return IntStream.range(0, claims.size())
                .mapToObj(i -> Resources.generate(
                        types, type -> Math.round(claims.get(i).at(levels[i], type))))
                .toList();
    }

    private static void raise(double[] levels, boolean[] stopped, double exponent) {
        double level = Math.pow(2, exponent);
        for (int i = 0; i < levels.length; i++) {
            levels[i] = stopped[i] ? levels[i] : level;
        }
    }

    /** A type of which the claims take more than there is, while some of them still rise in it; or -1. */
    private static int overdrawn(Resources whole, List<Claim> claims, double[] levels, boolean[] stopped) {
        for (int type = 0; type < whole.length(); type++) {
            double sum = 0;
            boolean rising = false;
            for (int i = 0; i < levels.length; i++) {
                sum += claims.get(i).at(levels[i], type);
                rising |= !stopped[i] && claims.get(i).direction().get(type) > 0;
            }
            if (rising && sum > whole.get(type)) {
                return type;
            }
        }
        return -1;
    }
}
