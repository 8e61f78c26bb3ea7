package dev.heddle.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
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

    @ParameterizedTest
    @CsvSource({"0,PT0S", "90,PT90S", "90s,PT90S", "15 m,PT15M", "2H,PT2H", "365d,P365D"})
    void timesAreReadAsPeopleWriteThem(String text, Duration time) {
        assertThat(new Converters.Time().convert(text)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "soon", "1.5h", "10ms", "366d", "99999999999999999999"})
    void otherTimesAreRefused(String text) {
        assertThatThrownBy(() -> new Converters.Time().convert(text)).isInstanceOf(TypeConversionException.class);
    }
}
