package dev.heddle.manager.published;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PastContainersTest {
    private static final ApplicationKey APPLICATION = new ApplicationKey(17, 1);

    @ParameterizedTest(name = "seed and count {0}")
    @ValueSource(ints = {0, 1, 3, 999, 1000, 1001, 2500})
    void theLatestThousandComeBackWholeAndInOrder(int count) {
        Random random = new Random(count);
        List<EndedContainer> ended =
                Stream.generate(() -> any(random)).limit(count).toList();
        PastContainers past = new PastContainers();

        ended.forEach(past::add);

        assertThat(past.of(APPLICATION)).isEqualTo(ended.subList(Math.max(0, count - 1000), count));
        assertThat(past.hasAll(APPLICATION)).isEqualTo(count <= 1000);
        past.forget(APPLICATION);
        assertThat(past.of(APPLICATION)).isEmpty();
    }

    private static EndedContainer any(Random random) {
        ContainerKey id = new ContainerKey(APPLICATION.attempt(random.nextInt(1, 3)), random.nextLong());
        return new EndedContainer(
                new ContainerInfo(
                        id,
                        new NodeAddress(new NodeKey("worker", random.nextInt(100)), 2, "/rack"),
                        new AskKey(random.nextInt(2), random.nextLong()),
                        Resources.ofMibAndCores(1024, random.nextInt(1, 3)),
                        random.nextBoolean() ? "" : "ssd",
                        random.nextBoolean() ? List.of() : List.of("tag"),
                        random.nextBoolean() ? List.of() : List.of(3),
                        random.nextBoolean(),
                        random.nextLong(),
                        random.nextInt(2)),
                new Exit(id, random.nextInt(2), random.nextBoolean() ? "" : "It failed."),
                random.nextLong());
    }
}
