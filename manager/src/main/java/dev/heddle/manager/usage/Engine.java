package dev.heddle.manager.usage;

import dev.heddle.scheduler.ask.Role;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What each engine calls its containers, and the settings that size them. */
enum Engine {
    MAPREDUCE {
        @Override
        String nameOf(Role role) {
            return switch (role.priority()) {
                case 20 -> "map";
                case 10 -> "reduce";
                case 5 -> "retried map";
                default -> super.nameOf(role);
            };
        }

        @Override
        List<String> settings(Role role, long memoryMb, long cores) {
            String stem = role.priority() == 10 ? "mapreduce.reduce." : "mapreduce.map.";
            return role.master()
                    ? List.of(
                            "yarn.app.mapreduce.am.resource.mb=" + memoryMb,
                            "yarn.app.mapreduce.am.resource.cpu-vcores=" + cores)
                    : List.of(stem + "memory.mb=" + memoryMb, stem + "cpu.vcores=" + cores);
        }
    },

    /** Spark's cores are also its number of tasks at once, so they are left alone. */
    SPARK {
        /** It refuses a heap below 450 MB. */
        @Override
        long leastMb() {
            return 512 + 384;
        }

        @Override
        List<String> settings(Role role, long memoryMb, long cores) {
            // Spark asks for its heap and an overhead: a tenth, and 384 MB at least.
            String heap = Math.min(memoryMb - 384, memoryMb * 10 / 11) + "m";
            return List.of(
                    role.master()
                            ? "spark.driver.memory=%s, or in client mode spark.yarn.am.memory=%1$s".formatted(heap)
                            : "spark.executor.memory=" + heap);
        }
    },

    FLINK {
        /** Its fixed parts, such as metaspace and network buffers, take most of this, and it refuses a size that they do not fit. */
        @Override
        long leastMb() {
            return 1024;
        }

        @Override
        List<String> settings(Role role, long memoryMb, long cores) {
            return role.master()
                    ? List.of("jobmanager.memory.process.size=" + memoryMb + "m", "yarn.appmaster.vcores=" + cores)
                    : List.of("taskmanager.memory.process.size=" + memoryMb + "m", "yarn.containers.vcores=" + cores);
        }
    },

    TEZ {
        @Override
        List<String> settings(Role role, long memoryMb, long cores) {
            String stem = role.master() ? "tez.am.resource." : "tez.task.resource.";
            return List.of(stem + "memory.mb=" + memoryMb, stem + "cpu.vcores=" + cores);
        }
    },

    HEDDLE {
        @Override
        List<String> settings(Role role, long memoryMb, long cores) {
            return role.master() ? List.of() : List.of("--memory " + memoryMb + "m", "--cores " + cores);
        }
    },

    OTHER;

    /** From an application's type, such as {@code Apache Flink}. */
    static Engine of(String type) {
        return Stream.of(values())
                .filter(engine -> type.toUpperCase(Locale.ROOT).contains(engine.name()))
                .findFirst()
                .orElse(OTHER);
    }

    /** The smallest container in which it runs, however little that uses. */
    long leastMb() {
        return 0;
    }

    String nameOf(Role role) {
        return role.master() ? "master" : "task of priority " + role.priority();
    }

    List<String> settings(Role role, long memoryMb, long cores) {
        return List.of();
    }
}
