package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;

/**
 * An amount of resources.
 *
 * @param others the types of {@code resource-types.xml}, by name, each in its own unit
 */
public record Size(long memoryMb, double cores, Map<String, Long> others) {
    public static final Size NONE = new Size(0, 0, Map.of());

    @JsonIgnore
    public boolean isNone() {
        return memoryMb == 0 && cores == 0 && others.values().stream().allMatch(amount -> amount == 0);
    }

    public Size plus(Size other) {
        return combined(other, 1);
    }

    /** What is left after taking the other away; never negative. */
    public Size less(Size other) {
        return combined(other, -1);
    }

    private Size combined(Size other, int sign) {
        Map<String, Long> types = new TreeMap<>(others);
        other.others.forEach((name, amount) ->
                types.put(name, Math.max(0, types.getOrDefault(name, 0L) + sign * amount)));
        return new Size(
                Math.max(0, memoryMb + sign * other.memoryMb),
                Math.max(0, Math.round((cores + sign * other.cores) * 1000) / 1000.0),
                types);
    }

    /** For people, as in {@code 1.5 GB, 2 cores}. */
    public String describe() {
        StringBuilder text = new StringBuilder(
                memoryMb < 1024 ? memoryMb + " MB" : plain(Math.round(memoryMb / 102.4) / 10.0) + " GB");
        text.append(", ").append(plain(cores)).append(cores == 1 ? " core" : " cores");
        new TreeMap<>(others).forEach((name, amount) -> {
            if (amount != 0) {
                text.append(", ").append(amount).append(' ').append(name);
            }
        });
        return text.toString();
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
