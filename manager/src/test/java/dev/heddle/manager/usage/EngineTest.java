package dev.heddle.manager.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.scheduler.ask.Role;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineTest {
    @ParameterizedTest
    @CsvSource({
        "SPARK,        false, 1,  2048, spark.executor.memory=1664m",
        "SPARK,        false, 1,  11264, spark.executor.memory=10240m",
        "Apache Flink, true,  0,  2048, jobmanager.memory.process.size=2048m yarn.appmaster.vcores=2",
        "Apache Flink, false, 1,  2048, taskmanager.memory.process.size=2048m yarn.containers.vcores=2",
        "TEZ,          false, 2,  2048, tez.task.resource.memory.mb=2048 tez.task.resource.cpu.vcores=2",
        "MAPREDUCE,    false, 10, 2048, mapreduce.reduce.memory.mb=2048 mapreduce.reduce.cpu.vcores=2",
        "home-made,    false, 1,  2048, ''"
    })
    void adviceIsInTheEnginesOwnSettings(String type, boolean master, int priority, long memoryMb, String settings) {
        assertThat(String.join(" ", Engine.of(type).settings(new Role(master, priority), memoryMb, 2)))
                .isEqualTo(settings);
    }
}
