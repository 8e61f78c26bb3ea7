package dev.heddle.acceptance.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Pattern;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * {@code FlinkWordCount IN OUT}: a batch job that writes the same lines as Hadoop's word count. If {@code test.gate} names a
 * file, its tasks wait until that exists, and meanwhile keep writing {@code FILE.waiting}.
 */
public final class FlinkWordCount {
    private FlinkWordCount() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment flink =
                StreamExecutionEnvironment.getExecutionEnvironment().setRuntimeMode(RuntimeExecutionMode.BATCH);
        DataStream<String> lines = flink.fromSource(
                FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(args[0]))
                        .build(),
                WatermarkStrategy.noWatermarks(),
                "text");
        String gate = flink.getConfiguration()
                .get(ConfigOptions.key("test.gate").stringType().defaultValue("/"));
        DataStream<String> counts = lines.flatMap(new Words(gate))
                .keyBy(pair -> pair.f0)
                .sum(1)
                .map(pair -> "%s\t%d".formatted(pair.f0, pair.f1));
        counts.sinkTo(FileSink.forRowFormat(new Path(args[1]), new SimpleStringEncoder<String>())
                .build());
        flink.execute("word count");
    }

    /** A class, since Flink cannot see a lambda's types. */
    private static final class Words implements FlatMapFunction<String, Tuple2<String, Integer>> {
        private static final long serialVersionUID = 1;

        private final String gate;

        Words(String gate) {
            this.gate = gate;
        }

        @Override
        public void flatMap(String line, Collector<Tuple2<String, Integer>> words)
                throws IOException, InterruptedException {
            while (!Files.exists(Paths.get(gate))) {
                Files.writeString(Paths.get(gate + ".waiting"), "");
                Thread.sleep(100);
            }
            Pattern.compile(" ").splitAsStream(line).forEach(word -> words.collect(Tuple2.of(word, 1)));
        }
    }
}
