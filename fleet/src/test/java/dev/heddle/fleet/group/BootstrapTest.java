package dev.heddle.fleet.group;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cloud that takes 60 to 90 s, refuses a third of its calls, gives 25 machines at a time, and loses one in twenty as it boots. */
class BootstrapTest {
    private static final int SINGLE_RUNS = 9;

    @TempDir
    Path folder;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3})
    void aHundredHostsAreReadyWithinTwiceTheTimeOfOne(int seed) throws IOException {
        Random random = new Random(seed);
        World single = world("single", random);
        List<Duration> times = new ArrayList<>();
        for (int i = 0; i < SINGLE_RUNS; i++) {
            times.add(Duration.between(single.now, single.scale(1)));
            single.scale(0);
        }
        Duration one = times.stream().sorted().toList().get(SINGLE_RUNS / 2);

        World many = world("many", random);
        Duration hundred = Duration.between(many.now, many.scale(100));

        System.out.printf("Seed %d: one host in %d s, a hundred in %d s%n", seed, one.toSeconds(), hundred.toSeconds());
        assertThat(hundred).isLessThanOrEqualTo(one.multipliedBy(2));
        assertThat(many.versions()).hasSize(100).containsOnly("1");
    }

    private World world(String name, Random random) throws IOException {
        World world = new World(folder.resolve(name), "");
        world.granted = asked -> random.nextInt(3) == 0 ? 0 : Math.min(asked, 25);
        world.bootTime = () -> Duration.ofSeconds(random.nextInt(60, 91));
        world.lossTime =
                () -> random.nextInt(20) == 0 ? Optional.of(Duration.ofSeconds(random.nextInt(60))) : Optional.empty();
        world.deploy(world.publish(
                "1",
                "values.yaml",
                "",
                "appspec.yml",
                "version: 0.0\nos: linux\nfiles: [{source: app, destination: /opt/web}]"));
        return world;
    }
}
