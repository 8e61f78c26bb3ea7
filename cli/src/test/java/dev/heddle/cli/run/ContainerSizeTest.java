package dev.heddle.cli.run;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerSizeTest {
    @ParameterizedTest
    @CsvSource({"1024, 1, 0, offers no GPUs", "1024, 3, 2, is too large", "9000, 0, 0, is too large"})
    void aRefusalNamesItsCause(long memoryMb, long gpus, long gpusOffered, String cause) {
        assertThatThrownBy(() ->
                        new ContainerSize(memoryMb, 1, gpus).requireWithin(new ContainerSize(8192, 4, gpusOffered)))
                .hasMessageContaining(cause);
    }
}
