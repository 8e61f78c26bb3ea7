package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What every store does. */
abstract class StoreContract {
    /** The same store each time, as the next manager would open it. */
    abstract Store open() throws Exception;

    List<Change.Put> reload() throws Exception {
        try (Store store = open()) {
            return store.load().records();
        }
    }

    void commit(List<? extends Change> changes) throws Exception {
        try (Store store = open()) {
            store.load();
            store.commit(changes);
        }
    }

    @Test
    void aNewStoreIsEmpty() throws Exception {
        assertThat(reload()).isEmpty();
    }

    @Test
    void everyKindOfRecordComesBackWhole() throws Exception {
        commit(Samples.all());
        assertThat(reload()).containsExactlyInAnyOrderElementsOf(Samples.all());
    }

    @Test
    void aLaterRecordReplacesAnEarlierAndForgettingTakesAllOfOneApplication() throws Exception {
        commit(List.of(Samples.application(1, "root.a"), Samples.launch(1, 10), Samples.application(2, "root.a")));
        commit(List.of(Samples.application(2, "root.b"), new Change.Forget(Samples.id(1))));
        assertThat(reload()).containsExactly(Samples.application(2, "root.b"));
    }

    @Test
    void aRecordMayBeManyMegabytes() throws Exception {
        commit(List.of(Samples.launch(1, 5 << 20)));
        assertThat(reload().equals(List.of(Samples.launch(1, 5 << 20)))).isTrue();
    }

    @Test
    void aTokenIsDeletedByItselfAndNotWithItsApplication() throws Exception {
        commit(Samples.tokens(1));
        commit(Samples.tokens(2));
        commit(List.of(
                new Change.RevokeAccessToken("t1"),
                new Change.CancelDelegationToken(1),
                new Change.ReleaseJobTokens(Samples.id(1)),
                new Change.RevokeAccessToken(""),
                new Change.Forget(Samples.id(2))));
        assertThat(reload()).containsExactlyInAnyOrderElementsOf(Samples.tokens(2));
    }
}
