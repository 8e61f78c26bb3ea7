package dev.heddle.agent;

import static dev.heddle.agent.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceTest extends NodeTest {
    private static final String PREFIX = "yarn.nodemanager.aux-services";

    /** Writes each call to a file, fails some, and hangs on application data that says so. */
    private static final String SOURCE = """
            import java.nio.ByteBuffer;
            import java.nio.charset.StandardCharsets;
            import java.nio.file.*;
            import org.apache.hadoop.yarn.server.api.*;

            public class Diary extends AuxiliaryService {
                public Diary() { super("diary"); }

                public ByteBuffer getMetaData() { return ByteBuffer.wrap(new byte[] {0, 0, 52, 18}); }

                public void initializeApplication(ApplicationInitializationContext application) {
                    String data = StandardCharsets.UTF_8.decode(application.getApplicationDataForService()).toString();
                    try {
                        Thread.sleep(data.equals("hang") ? 60_000 : 0);
                        note("application " + application.getUser() + " " + data);
                        note("found " + getAuxiliaryLocalPathHandler().getLocalPathForRead(
                                "usercache/alice/appcache/" + application.getApplicationId() + "/output").getName());
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                }

                public void stopContainer(ContainerTerminationContext container) { note("container ended"); }

                public void stopApplication(ApplicationTerminationContext application) { note("application ended"); }

                private void note(String line) {
                    try {
                        Files.writeString(Path.of(getConfig().get("diary.file")), line + "\\n", StandardOpenOption.APPEND);
                    } catch (java.io.IOException e) {
                        throw new IllegalStateException(e);
                    }
                }
            }
            """;

    @TempDir
    static Path classes;

    private Path diary;

    /** Compiled here, so that it is on no class path but its own. */
    @BeforeAll
    static void compile() throws IOException {
        Path source = Files.writeString(classes.resolve("Diary.java"), SOURCE);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-nowarn", source.toString()))
                .isZero();
    }

    @BeforeEach
    void configure() throws IOException {
        diary = Files.createFile(node.path("diary"));
        node.set(PREFIX, "diary")
                .set(PREFIX + ".diary.class", "Diary")
                .set(PREFIX + ".diary.classpath", classes)
                .set("diary.file", diary);
    }

    private Master.Launch using(Master master, String data, String script) throws IOException {
        Master.Launch launch = master.container(script);
        launch.serviceData.put("diary", ByteBuffer.wrap(data.getBytes(StandardCharsets.UTF_8)));
        return launch;
    }

    @Test
    void aServiceHearsOfApplicationsAndIsToldAgainAfterARestart() throws Exception {
        Master master =
                node.unset("yarn.nodemanager.recovery.supervised").start().application();
        Master.Launch launch = using(master, "secret", "echo $NM_AUX_SERVICE_diary; mkdir $LOCAL_DIRS/output");

        assertThat(launch.send().getAllServicesMetaData().get("diary").getInt()).isEqualTo(13_330);
        assertThat(node.output(launch.id)).isEqualTo("AAA0Eg==");
        eventually()
                .untilAsserted(() ->
                        assertThat(Files.readAllLines(diary)).contains("application alice secret", "container ended"));

        node.stop();
        Files.writeString(diary, "");
        node.start();
        eventually()
                .untilAsserted(() -> assertThat(Files.readAllLines(diary))
                        .containsExactly("application alice secret", "found output"));
        node.finish(master);
        eventually().untilAsserted(() -> assertThat(Files.readAllLines(diary)).endsWith("application ended"));
    }

    @Test
    void aServiceThatHangsHoldsUpNoContainer() throws Exception {
        Master master = node.start().application();

        assertThat(node.end(using(master, "hang", "exit 6").start()).getExitStatus())
                .isEqualTo(6);
        assertThat(diary).isEmptyFile();
    }

    @Test
    void aMissingClassNamesWhereItWasSought() {
        node.unset(PREFIX + ".diary.classpath");

        assertThatThrownBy(node::launch)
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("Diary is not in", "/hadoop/*", PREFIX + ".diary.classpath");
    }
}
