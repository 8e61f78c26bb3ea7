package dev.heddle.fleet.bundle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TemplateTest {
    private static final Values VALUES = new Values(new TreeMap<>(Map.of(
            "odd", new Value("</a> \"$1\" \\ {{n}}", "v", 1),
            "n", new Value("4", "v", 2),
            "lines", new Value("x\nadmin=true", "v", 3),
            "site.a.b", new Value("1&2", "v", 4),
            "site.blank", new Value("", "v", 5))));

    static Stream<Arguments> filled() {
        return Stream.of(
                Arguments.of("txt", "{{odd}} {{ n }} \\{{n}}", "</a> \"$1\" \\ {{n}} 4 {{n}}"),
                Arguments.of("xml", "<a>{{odd}}</a>", "<a>&lt;/a&gt; &quot;$1&quot; \\ {{n}}</a>"),
                Arguments.of("xml", "{{site.*}}", "<property><name>a.b</name><value>1&amp;2</value></property>"),
                Arguments.of("properties", "k={{lines}}\n{{site.*}}", "k=x\\nadmin=true\na.b=1&2"),
                Arguments.of(
                        "json",
                        "{\"a\": \"{{odd}}\", \"n\": {{n}}}",
                        "{\"a\": \"</a> \\\"$1\\\" \\\\ {{n}}\", \"n\": 4}"),
                Arguments.of("pem", "{{lines}}\n", "x\nadmin=true\n"));
    }

    @ParameterizedTest
    @MethodSource("filled")
    void valuesStayText(String kind, String text, String expected) {
        assertThat(new Template("f." + kind + ".template", text).fill(VALUES)).isEqualTo(expected);
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                Arguments.of("txt", "a\n{{missing}}", ":2: no layer sets missing"),
                Arguments.of("txt", "a\n\n{{n}", ":3: expected {{key}}"),
                Arguments.of("conf", "k {{lines}}", "has a line break"),
                Arguments.of("yaml", "k: {{odd}}", "in double quotes"),
                Arguments.of("sh", "echo {{n}}", "a script cannot be a template"),
                Arguments.of("run", "#!/bin/sh\necho {{n}}", "a script cannot be a template"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void whatCannotStayTextIsRefused(String kind, String text, String message) {
        assertThatThrownBy(() -> new Template("f." + kind + ".template", text).fill(VALUES))
                .hasMessageContainingAll("f." + kind, message);
    }
}
