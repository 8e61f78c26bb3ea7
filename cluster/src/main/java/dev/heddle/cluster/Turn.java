package dev.heddle.cluster;

import dev.heddle.cluster.model.Durable;
import java.util.ArrayList;
import java.util.List;

/** The command being applied: its time, and the effects that it has had so far. */
final class Turn {
    private Time time = new Time(0, 0);
    private List<Effect> effects = new ArrayList<>();

    void begin(Time now) {
        time = now;
    }

    long steadyMillis() {
        return time.steadyMillis();
    }

    long wallMillis() {
        return time.wallMillis();
    }

    void emit(Effect effect) {
        effects.add(effect);
    }

    void store(Durable record) {
        emit(new Effect.Store(record));
    }

    List<Effect> end() {
        if (effects.isEmpty()) {
            return List.of();
        }
        List<Effect> all = effects;
        effects = new ArrayList<>();
        return all;
    }
}
