package dev.heddle.acceptance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.yarn.config.Location;
import dev.heddle.yarn.config.Property;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that once crashed a parser, each with the message that it gets. */
class FindingsTest {
    static Stream<Arguments> findings() {
        String brokenUtf32 = "\0\0\0{\0\0";
        String chainOfVariables = IntStream.range(0, 20_000)
                .mapToObj(n -> "<property name='v%d' value='${v%d}'/>".formatted(n, n + 1))
                .collect(joining("", "<c><property name='yarn.resource-types' value='${v0}'/>", "</c>"));
        return Stream.of(
                arguments("launch-context", "a resource's name holds a NUL", "\n\3\n\1\0"),
                arguments("mount", "is not a mount", "/a\0:/b"),
                arguments(
                        "executor",
                        "container-executor.cfg:2: the line holds a NUL",
                        "[docker]\nallowed.ro-mounts=/a\0"),
                arguments("xml", "yarn.resource-types: its ${variables} refer to one another", chainOfVariables),
                arguments(
                        "agent-holding",
                        "is damaged (2000000000 is over",
                        "container=c\nimage=0\nclass=0\ngpus=0-2000000000"),
                arguments("rest-submission", "The body is not well-formed JSON", brokenUtf32),
                arguments("rest-draft", "The body must be JSON", brokenUtf32));
    }

    @ParameterizedTest(name = "{0}: {1}")
    @MethodSource("findings")
    void isRefusedWithItsMessage(String name, String message, String input, @TempDir Path folder) throws IOException {
        Target target = Fuzzer.targets(folder, name).get(0);

        assertThatThrownBy(() -> target.parser().read(input.getBytes(UTF_8)))
                .isInstanceOf(target.refusal())
                .hasMessageContaining(message);
    }

    /** Credentials with one secret, whose length is -1, or the largest int; and with one whose name's length is -1. */
    @ParameterizedTest
    @ValueSource(strings = {"016bff", "016b8c7fffffff", "ff"})
    void tokensThatClaimAnImpossibleLengthAreRefused(String secret) {
        ByteString context = ContainerLaunchContextProto.newBuilder()
                .setTokens(ByteString.copyFromUtf8("HDTS\0\0\1").concat(ByteString.fromHex(secret)))
                .build()
                .toByteString();

        assertThatThrownBy(() -> LaunchRequest.decode(context))
                .hasMessage("its tokens are not in Hadoop's credentials format");
    }

    /** A pattern that repeats a group recurses for each repeat, unless it is possessive. */
    @Test
    void aLongValueDoesNotOverflowTheStack(@TempDir Path folder) {
        Settings site = Settings.load(folder)
                .under(List.of(
                        property(
                                "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices",
                                "0:0,".repeat(50_000) + "x"),
                        property("heddle.zookeeper.path", "/a".repeat(50_000) + "/")));

        assertThatThrownBy(() -> Hidden.call("agent.isolation.Gpus$Config", "read", site, folder))
                .hasMessageContaining("write auto, or INDEX:MINOR");
        assertThatThrownBy(() -> Hidden.call("manager.election.Election$Config", "root", site))
                .hasMessageContaining("this is not a ZooKeeper path");
    }

    private static Property property(String key, String value) {
        return new Property(key, value, false, Location.of("yarn-site.xml"));
    }
}
