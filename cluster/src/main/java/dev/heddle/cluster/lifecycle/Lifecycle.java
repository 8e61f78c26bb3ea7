package dev.heddle.cluster.lifecycle;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A table from state and event to the next state and the steps to take. A race has a row like anything else. A pair with
 * no row cannot happen, and meeting one stops the writer.
 */
public final class Lifecycle<S extends Enum<S>, E extends Enum<E>, A> {
    private final Class<E> eventType;
    private final Map<S, Map<E, Move<S, A>>> moves;

    /** Where an event leads, and the steps, in order. */
    public record Move<S, A>(S to, List<A> steps) {}

    Lifecycle(Class<S> stateType, Class<E> eventType) {
        this.eventType = eventType;
        moves = new EnumMap<>(stateType);
    }

    Lifecycle<S, E, A> row(Set<S> from, E on, S to, List<A> steps) {
        for (S state : from) {
            if (moves.computeIfAbsent(state, key -> new EnumMap<>(eventType)).put(on, new Move<>(to, steps)) != null) {
                throw new IllegalArgumentException("two rows for " + on + " in " + state);
            }
        }
        return this;
    }

    /** Rows for an event that comes late or twice, and changes nothing. */
    Lifecycle<S, E, A> ignore(Set<S> in, E on) {
        in.forEach(state -> row(Set.of(state), on, state, List.of()));
        return this;
    }

    public Move<S, A> move(S from, E on) {
        Move<S, A> move = moves.getOrDefault(from, Map.of()).get(on);
        if (move == null) {
            throw new IllegalStateException("%s cannot happen in %s %s"
                    .formatted(on, from.getDeclaringClass().getSimpleName(), from));
        }
        return move;
    }
}
