package dev.heddle.agent.logs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogWishesTest {
    @Test
    void aPatternThatWouldBacktrackForEverKeepsTheFile() {
        String endless = "^(.*a){30}b";
        String name = "a".repeat(200);

        assertThat(new LogWishes.Names(endless, "").has(name)).isTrue();
        assertThat(new LogWishes.Names("", endless).has(name)).isTrue();
        assertThat(new LogWishes.Names(".*\\.log$", "").has(name))
                .as("an ordinary one decides")
                .isFalse();
    }
}
