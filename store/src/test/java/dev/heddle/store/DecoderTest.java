package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

/** Records that are wrong although their checksums are right. */
class DecoderTest {
    @Test
    void aWrongLengthIsRefusedBeforeAnythingIsAllocated() {
        for (long length : new long[] {-58, 1, Integer.MAX_VALUE, Long.MAX_VALUE}) {
            assertRefused(new Encoder().number(length), "a record holds a length that does not fit it");
            assertRefused(new Encoder().text("keys").number(length), "a record holds a length that does not fit it");
        }
    }

    @Test
    void aMissingOrOversizedNumberIsRefused() {
        assertRefused(new Encoder().text("run").number(1), "a record ends too soon");
        assertRefused(new Encoder().text("job").number(1L << 31), "a record holds a number that is too large");
    }

    @Test
    void aContainerOnANodeThatIsNotListedIsRefused() {
        Encoder record = new Encoder();
        for (long field : new long[] {0, 0, 1, 17, 1, 1, 2, 0}) {
            record.number(field);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new HistoryFormat(Samples.TYPES).containers(record.finish()))
                .withMessage("a record refers to a value that it lacks");
    }

    private static void assertRefused(Encoder record, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Format(Samples.TYPES).decode(record.finish()))
                .withMessage(message);
    }
}
