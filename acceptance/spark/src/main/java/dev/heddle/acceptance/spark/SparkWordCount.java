package dev.heddle.acceptance.spark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * {@code SparkWordCount IN OUT}: writes the same lines as Hadoop's word count, by way of a shuffle. If {@code spark.test.gate}
 * names a file, its tasks wait until that exists, and meanwhile keep writing {@code FILE.waiting}.
 */
public final class SparkWordCount {
    private static final int PARTITIONS = 3;

    private SparkWordCount() {}

    public static void main(String[] args) {
        JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("word count"));
        String gate = spark.getConf().get("spark.test.gate", "/");
        JavaRDD<String> words = spark.textFile(args[0]).flatMap(line -> {
            while (!Files.exists(Path.of(gate))) {
                Files.writeString(Path.of(gate + ".waiting"), "");
                Thread.sleep(100);
            }
            return Pattern.compile(" ").splitAsStream(line).iterator();
        });
        JavaPairRDD<String, Integer> counts =
                words.mapToPair(word -> Tuple2.apply(word, 1)).foldByKey(0, PARTITIONS, Integer::sum);
        counts.map(pair -> "%s\t%d".formatted(pair._1(), pair._2())).saveAsTextFile(args[1]);
        spark.stop();
    }
}
