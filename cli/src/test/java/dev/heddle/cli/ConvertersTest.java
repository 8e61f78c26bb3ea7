package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class ConvertersTest {
    @ParameterizedTest
    @CsvSource({"512,512", "512m,512", "512MB,512", "2g,2048", "1.5 GiB,1536", "1t,1048576", "0.1m,1"})
    void sizesAreReadAsPeopleWriteThem(String text, long megabytes) {
        assertThat(new Converters.Megabytes().convert(text)).isEqualTo(megabytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "-1g", "lots", "2k", "1e3", "99999999999999999999g"})
    void otherSizesAreRefused(String text) {
        assertThatThrownBy(() -> new Converters.Megabytes().convert(text)).isInstanceOf(TypeConversionException.class);
    }
}
