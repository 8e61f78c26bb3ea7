package dev.heddle.router.homes;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.store.homes.HomeStore;
import dev.heddle.store.homes.SqliteHomes;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.config.NamedClusters;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeriesTest {
    private static final Home EAST = new Home("east", "ana", "");

    private static final NamedClusters SITE = new NamedClusters(Stream.of("east", "west")
            .map(name -> new NamedCluster(name, Path.of(name), "", false))
            .toList());

    @TempDir
    Path folder;

    private volatile long now = ofDays(10_000).toMillis();

    @Test
    void routersThatStartAtOneMomentGiveDifferentIds() {
        try (HomeStore store = new SqliteHomes(folder)) {
            List<Series> routers = List.of(
                    new Series(store, SITE::stampsOfRouters, () -> now),
                    new Series(store, SITE::stampsOfRouters, () -> now));
            assertThat(IntStream.range(0, 30_000)
                            .mapToObj(turn -> routers.get(turn % 2).next())
                            .distinct()
                            .count())
                    .isEqualTo(30_000);
        }
    }

    @Test
    void noRouterGivesTheIdsOfAMemberThatStartsWithIt() {
        try (HomeStore store = new SqliteHomes(folder)) {
            for (int router = 0; router < 4; router++) {
                long stamp = new Series(store, SITE::stampsOfRouters, () -> now)
                        .next()
                        .clusterTimestamp();
                assertThat(SITE.stampsOf("east").from(stamp)).isNotEqualTo(stamp);
                assertThat(SITE.stampsOf("west").from(stamp)).isNotEqualTo(stamp);
            }
        }
    }

    @Test
    void anIdIsRefusedBeforeItsHomeIsForgotten() {
        try (HomeStore store = new SqliteHomes(folder)) {
            Series series = new Series(store, SITE::stampsOfRouters, () -> now);
            ApplicationKey id = series.next();
            store.claim(id, EAST);
            now += ofDays(2).toMillis();
            series.requireRecent(id);

            now += ofHours(13).toMillis();
            assertThatThrownBy(() -> series.requireRecent(id)).hasMessageContaining("days ago");
            assertThat(store.find(id)).contains(EAST);

            now += ofHours(12).toMillis();
            series.next();
            Awaitility.await().until(() -> store.find(id).isEmpty());
        }
    }
}
