package dev.heddle.agent.shipping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.DirectUserFiles;
import dev.heddle.agent.logs.Cuts;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.Throttle;
import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.StateFolder;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CourierTest {
    private static final ContainerId CONTAINER = ContainerId.fromString("container_1000_0001_01_000002");
    private static final Account ALICE = new Account("alice");

    /** Keeps every line, even those that it does not acknowledge, as a broker may. */
    private static final class Broker implements Sink {
        final List<Line> lines = new ArrayList<>();
        boolean acknowledges = true;

        @Override
        public void send(Line line) {
            lines.add(Line.decode(line.encode()));
        }

        @Override
        public void flush() throws IOException {
            if (!acknowledges) {
                throw new IOException("timed out");
            }
        }
    }

    @TempDir
    Path root;

    private final Broker broker = new Broker();
    private Instant now = Instant.now().plusSeconds(60).truncatedTo(ChronoUnit.SECONDS);
    private boolean isLive = true;
    private StateFolder state;
    private LocalLogs local;
    private Courier courier;
    private Path folder;

    @BeforeEach
    void start() throws IOException {
        state = StateFolder.open(root.resolve("state"));
        folder = Files.createDirectories(Layout.containerLogs(root, CONTAINER));
        restart();
    }

    @AfterEach
    void stop() throws IOException {
        state.close();
    }

    private void restart() throws IOException {
        local = new LocalLogs(
                List.of(root), new DirectUserFiles(new Configuration(false)), new Cuts(state.shelf("cuts")));
        courier = new Courier(
                local,
                id -> isLive,
                new Ledger(state.shelf("shipping")),
                new Throttle(1L << 40),
                () -> NodeId.newInstance("worker", 7));
        courier.follow(ALICE, CONTAINER);
    }

    private Path append(String file, String text) throws IOException {
        return Files.writeString(folder.resolve(file), text, CREATE, APPEND);
    }

    private void drain() throws IOException {
        for (int quiet = 0; quiet < 2; ) {
            int before = broker.lines.size();
            courier.round(broker, now);
            quiet = broker.lines.size() == before ? quiet + 1 : 0;
        }
    }

    private List<String> messages() {
        return broker.lines.stream().map(Line::message).toList();
    }

    private boolean isAllTaken() throws IOException {
        return courier.hasTaken(CONTAINER, local.of(ALICE, CONTAINER));
    }

    @Test
    void aLineGoesWhenItIsWholeOrItsContainerHasEnded() throws IOException {
        append("stdout", "one\r\n\ntw");
        Files.createSymbolicLink(folder.resolve("link"), Files.writeString(root.resolve("secret"), "not a log\n"));
        drain();
        assertThat(messages()).containsExactly("one", "");
        append("stdout", "o\nthree");
        drain();
        assertThat(isAllTaken()).isFalse();

        isLive = false;
        drain();

        assertThat(broker.lines)
                .extracting(Line::offset, Line::message)
                .containsExactly(tuple(0L, "one"), tuple(5L, ""), tuple(6L, "two"), tuple(10L, "three"));
        assertThat(broker.lines)
                .extracting(Line::application, Line::container, Line::user, Line::node, Line::file)
                .containsOnly(tuple("application_1000_0001", CONTAINER.toString(), "alice", "worker:7", "stdout"));
        assertThat(isAllTaken()).isTrue();
        assertThat(courier.isIdle()).isTrue();
    }

    @Test
    void anUnfinishedLineGoesOnceItsFileHasLongBeenStill() throws IOException {
        append("stdout", "Password: ");
        now = now.plus(Duration.ofMinutes(6));
        drain();

        assertThat(messages()).containsExactly("Password: ");
    }

    @Test
    void linesSentAgainOnAnotherDayByAnotherAgentAreTheSame() throws IOException {
        append("stdout", "one\ntwo\n");
        broker.acknowledges = false;
        assertThatThrownBy(this::drain).hasMessage("timed out");
        assertThat(isAllTaken()).isFalse();
        List<Line> first = List.copyOf(broker.lines);

        now = now.plus(Duration.ofDays(3));
        Files.setLastModifiedTime(append("stdout", "three\n"), FileTime.from(now));
        broker.acknowledges = true;
        restart();
        drain();

        assertThat(messages()).containsExactly("one", "two", "one", "two", "three");
        assertThat(broker.lines.subList(2, 4)).isEqualTo(first);
        assertThat(broker.lines.get(4).time()).isEqualTo(now);
        restart();
        drain();
        assertThat(broker.lines).as("what was delivered is not sent again").hasSize(5);
    }

    @Test
    void nothingIsSentUntilItsCursorIsStored() throws IOException {
        append("stdout", "one\n");
        Path obstacle = Files.createDirectory(root.resolve("state/shipping/" + CONTAINER + ".partial"));
        drain();
        assertThat(broker.lines).isEmpty();

        Files.delete(obstacle);
        drain();

        assertThat(messages()).containsExactly("one");
    }

    @Test
    void aRenamedFileIsFollowedAndOneThatIsRewrittenStartsAfresh() throws IOException {
        append("syslog", "first\n");
        drain();
        Files.move(append("syslog", "second\n"), folder.resolve("syslog.1"));
        drain();
        append("syslog", "third\n");
        drain();
        Files.writeString(folder.resolve("syslog"), "fourth, and longer\n");
        drain();
        Files.writeString(folder.resolve("syslog"), "fifth\n");
        drain();

        assertThat(messages()).containsExactly("first", "second", "third", "fourth, and longer", "fifth");
        assertThat(broker.lines).extracting(Line::id).doesNotHaveDuplicates();
        assertThat(broker.lines).extracting(Line::file).containsOnly("syslog");
    }

    @Test
    void aHugeLineGoesInBoundedPiecesThatSplitNoCharacter() throws IOException {
        String huge = "a" + "\"é€😀\\".repeat(200_000);
        append("stdout", huge + "\n");

        assertThat(courier.round(broker, now)).as("there is more").isTrue();
        assertThat(String.join("", messages()).getBytes(UTF_8).length).isLessThanOrEqualTo(1 << 20);
        drain();

        assertThat(messages()).allMatch(piece -> piece.getBytes(UTF_8).length <= Piece.MAX_BYTES);
        assertThat(String.join("", messages()).equals(huge)).isTrue();
    }

    @Test
    void bytesThatAreNotTextBecomeText() throws IOException {
        Files.write(folder.resolve("stdout"), new byte[] {'a', (byte) 0xFF, 0, 27, '\r', 'b', '\n'});
        drain();

        assertThat(messages()).containsExactly("a\uFFFD\0\033\rb");
        assertThat(new String(broker.lines.get(0).document(), UTF_8)).doesNotContainPattern("\\p{Cntrl}");
    }

    @Test
    void aFilesTimeCannotMakeIndexesForOtherDays() throws IOException {
        Files.setLastModifiedTime(append("past", "old\n"), FileTime.fromMillis(0));
        Files.setLastModifiedTime(append("future", "new\n"), FileTime.from(now.plus(Duration.ofDays(900))));
        drain();

        assertThat(broker.lines).extracting(Line::time).containsExactly(now.minus(Duration.ofDays(1)), now);
    }

    @Test
    void aStartThatWasCutForTheBudgetIsPassedOver() throws IOException {
        append("stdout", "seen\n");
        drain();
        Path log = append("stdout", "x".repeat(8192 - 6) + "\nkept\n");
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
            file.write(new byte[8192]);
        }
        state.shelf("cuts").put(CONTAINER.toString(), new Fields().with("container", CONTAINER.toString()));
        restart();
        drain();
        append("stdout", "later\n");
        drain();

        assertThat(messages()).containsExactly("seen", "kept", "later");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void whateverFailsTheDistinctLinesAreExactlyThoseWritten(long seed) throws IOException {
        Random random = new Random(seed);
        StringBuilder written = new StringBuilder();
        for (int step = 0; step < 60; step++) {
            String text = IntStream.range(0, random.nextInt(4))
                    .mapToObj(i ->
                            random.nextInt() + "é".repeat(random.nextInt(8) == 0 ? random.nextInt(40_000) : 3) + ";\n")
                    .collect(joining());
            written.append(text.replace("\n", ""));
            append("log", text);
            if (random.nextInt(8) == 0) {
                Files.move(folder.resolve("log"), folder.resolve("log." + step));
            }
            if (random.nextInt(5) == 0) {
                restart();
            }
            now = now.plus(Duration.ofHours(7));
            broker.acknowledges = random.nextBoolean();
            try {
                courier.round(broker, now);
            } catch (IOException expected) {
                assertThat(broker.acknowledges).isFalse();
            }
        }
        broker.acknowledges = true;
        drain();

        List<Line> distinct = broker.lines.stream().distinct().toList();
        assertThat(distinct.size()).isLessThan(broker.lines.size());
        assertThat(distinct).extracting(Line::id).doesNotHaveDuplicates();
        String shipped = distinct.stream()
                .sorted(Comparator.comparing((Line line) -> line.id().split("-")[1])
                        .thenComparing(Line::offset))
                .map(Line::message)
                .collect(joining());
        assertThat(shipped.split(";"))
                .containsExactlyInAnyOrder(written.toString().split(";"));
    }
}
