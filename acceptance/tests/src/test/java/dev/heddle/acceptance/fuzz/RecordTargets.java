package dev.heddle.acceptance.fuzz;

import static dev.heddle.acceptance.fuzz.Hidden.call;
import static dev.heddle.acceptance.fuzz.Hidden.make;
import static dev.heddle.acceptance.fuzz.Target.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.agent.shipping.Line;
import dev.heddle.agent.state.Shelf;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.store.HistoryFormat;
import dev.heddle.store.StoreException;
import dev.heddle.yarn.config.ConfigException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** What Heddle stores. Each input is given its right checksum, which would otherwise stop nearly all. */
final class RecordTargets {
    private static final String SIZE = "2 memory-mb 1024 vcores 1000";
    private static final String NODE = "host 8041 8042 /rack";
    private static final String APPLICATION = "17 1 ann name YARN q 1 3 1 tag 1 0 0 * " + SIZE
            + " 1 1 0 0 2 1 500 0 1 900 0 1 bob 1 ops root.q 3 10 0 FINISHED SUCCEEDED done 20 5 5 1 0 1 1 1 1 0";
    private static final String ATTEMPT =
            "17 1 1 10 1 1 " + NODE + " 0 0 " + SIZE + " x 1 tag 1 0 11 FINISHED url done 0 1 20";

    private RecordTargets() {}

    static List<Target> all(Path folder) {
        HistoryFormat history = new HistoryFormat(ResourceTypes.STANDARD);
        return List.of(
                stored(
                        "store",
                        input -> call(make("store.Format", ResourceTypes.STANDARD), "decode", (Object) input),
                        "application " + APPLICATION,
                        "attempt " + ATTEMPT,
                        "nodes 1 x 1 1 host 1 x 1 " + SIZE + " 1 os linux 1 99",
                        "census 1 " + NODE,
                        "launch 17 1 context",
                        "queues FAIR file text 1 other text 5 digest",
                        "keys 1 7 secret",
                        "job 0 ann name SPARK 1 17 1 10 1 1 0 1 1024 1000 4 0 0 1 2 3 1 2 3 100 1 512 500",
                        "access-token id ann name digest 10 20",
                        "delegation-token 1 identifier password 20",
                        "job-tokens 17 1 ann secret submitted fresh 1 key value 1",
                        "run 1 17"),
                stored("history-application", history::application, "viewers 1 " + ATTEMPT + " " + APPLICATION),
                stored(
                        "history-containers",
                        history::containers,
                        "1 " + NODE + " 1 " + SIZE + " 1 17 1 1 2 0 0 1 0 x 0 10 137 killed 20"),
                stored("history-shell", history::shell, "17 1 1 2 ann address 10 denied"),
                stored("history-spool", RecordTargets::spool, "1 1 17 1 shell part body"),
                shelved("agent-log-bundle", folder, "agent.logs.LogBundle", """
                        application=application_17_0001
                        owner=ann
                        tokens=
                        acl.VIEW_APP=bob
                        include=.*
                        exclude=
                        """),
                shelved("agent-holding", folder, "agent.isolation.Holding", """
                        container=container_17_0001_01_000002
                        image=0
                        numa.0.mb=1024
                        numa.0.cores=1.5
                        gpus=0,2-3
                        class=3
                        """),
                new Target(
                        "shipped-line",
                        IllegalArgumentException.class,
                        Line::decode,
                        List.of(new Line("id", Instant.EPOCH, "a", "c", "ann", "n", "stdout", 7, "text").encode())));
    }

    private static void spool(byte[] record) {
        try {
            HistoryFormat.unbundle(record, "spool");
        } catch (StoreException newer) {
            throw new IllegalArgumentException(newer.getMessage(), newer);
        }
    }

    private static Target stored(String name, Target.Parser parser, String... seeds) {
        return new Target(
                name,
                IllegalArgumentException.class,
                input -> {
                    CRC32C checksum = new CRC32C();
                    checksum.update(input);
                    parser.read(ByteBuffer.allocate(input.length + Integer.BYTES)
                            .put(input)
                            .putInt((int) checksum.getValue())
                            .array());
                },
                Stream.of(seeds).map(RecordTargets::fields).toList());
    }

    /** Words as the store and the usage protocol write them: a number as such, and any other after its length. */
    static byte[] fields(String words) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (String word : words.split(" ")) {
            boolean isNumber = word.matches("\\d+");
            long rest = 2 * (isNumber ? Long.parseLong(word) : word.length());
            for (; rest > 0x7F; rest >>>= 7) {
                out.write((int) rest | 0x80);
            }
            out.write((int) rest);
            out.writeBytes(isNumber ? new byte[0] : word.getBytes(UTF_8));
        }
        return out.toByteArray();
    }

    private static Target shelved(String name, Path folder, String type, String seed) {
        return Target.of(
                name,
                ConfigException.class,
                input -> {
                    String body = text(input);
                    Files.writeString(folder.resolve("record"), call("agent.state.Shelf", "checksumLine", body) + body);
                    ((Shelf) make("agent.state.Shelf", folder)).read("record", fields -> call(type, "from", fields));
                },
                seed);
    }
}
