package dev.heddle.sim.rpc;

import java.util.function.Consumer;

/** What to do with the outcome of a call. */
public interface Reply {
    void answered(Decoder response);

    default void refused(Refusal refusal) {
        throw refusal.fatal();
    }

    static Reply of(Reply whenAnswered, Consumer<Refusal> whenRefused) {
        return new Reply() {
            @Override
            public void answered(Decoder response) {
                whenAnswered.answered(response);
            }

            @Override
            public void refused(Refusal refusal) {
                whenRefused.accept(refusal);
            }
        };
    }
}
