package dev.heddle.store.homes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.store.StoreException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every store of homes does. */
abstract class HomeStoreContract {
    static final ApplicationKey ID = new ApplicationKey(100, 1);
    static final Home EAST = new Home("east", "ana", "a reason");

    /** Each is as another router's, on the same data. */
    abstract HomeStore open();

    abstract void writeVersion(int version) throws Exception;

    /** Writes {@link #EAST} for {@link #ID} as the first release did. Never change it. */
    abstract void writeFormatOne() throws Exception;

    @Test
    void formatOneOpens() throws Exception {
        writeFormatOne();
        try (HomeStore store = open()) {
            assertThat(store.find(ID)).contains(EAST);
        }
    }

    @Test
    void aHomeOutlivesItsRouterAndNeverChanges() {
        try (HomeStore store = open()) {
            store.open(100);
            assertThat(store.find(ID)).isEmpty();
            assertThat(store.claim(ID, EAST)).isEqualTo(EAST);
        }
        try (HomeStore store = open()) {
            assertThat(store.claim(ID, new Home("west", "bo", ""))).isEqualTo(EAST);
            assertThat(store.find(ID)).contains(EAST);
        }
    }

    @Test
    void routersThatRaceAgreeOnOneHome() {
        try (HomeStore first = open();
                HomeStore second = open()) {
            assertThat(first.open(100)).isTrue();
            assertThat(second.open(100)).isFalse();
            for (int number = 1; number <= 50; number++) {
                ApplicationKey id = new ApplicationKey(100, number);
                CompletableFuture<Home> other =
                        CompletableFuture.supplyAsync(() -> second.claim(id, new Home("west", "ana", "")));
                assertThat(first.claim(id, EAST)).isEqualTo(other.join());
            }
        }
    }

    @Test
    void claimsMadeTogetherEachGetTheirOwnAnswer() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try (HomeStore store = open()) {
            store.open(100);
            List<Future<Home>> answers = IntStream.range(0, 300)
                    .mapToObj(turn -> threads.submit(() -> store.claim(
                            new ApplicationKey(turn % 3 == 2 ? 999 : 100, 1 + turn / 3),
                            new Home("c" + turn, "ana", ""))))
                    .toList();
            for (int turn = 0; turn < answers.size(); turn += 3) {
                Home home = answers.get(turn).get();
                assertThat(home.cluster()).isIn("c" + turn, "c" + (turn + 1));
                assertThat(answers.get(turn + 1).get()).isEqualTo(home);
                assertThat(store.find(new ApplicationKey(100, 1 + turn / 3))).contains(home);
                assertThatThrownBy(answers.get(turn + 2)::get).hasMessageContaining("Ask the router for a new id");
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void anIdOfAnUnknownOrForgottenSeriesIsRefused() {
        try (HomeStore store = open()) {
            assertThatThrownBy(() -> store.claim(ID, EAST)).hasMessageContaining("Ask the router for a new id");
            store.open(100);
            store.open(200);
            store.claim(ID, EAST);
            store.claim(new ApplicationKey(200, 1), EAST);
            store.forgetBefore(200);
            assertThat(store.find(ID)).isEmpty();
            assertThat(store.find(new ApplicationKey(200, 1))).contains(EAST);
            assertThatThrownBy(() -> store.claim(ID, EAST)).hasMessageContaining("Ask the router for a new id");
        }
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() throws Exception {
        writeFormatOne();
        writeVersion(HomeStore.VERSION + 1);
        assertThatThrownBy(this::open).isInstanceOf(StoreException.class).hasMessageContaining("Run the newer Heddle");
        writeVersion(1);
        try (HomeStore store = open()) {
            assertThat(store.find(ID)).contains(EAST);
        }
    }
}
