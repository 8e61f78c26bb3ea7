package dev.heddle.cluster.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ChooserTest {
    private static final Resources MASTER = Resources.ofMibAndCores(1024, 1);
    private static final Chooser NO_RULES = new Chooser(List.of());
    private static final List<Candidate> SITE = List.of(
            cluster("east", "ams", room(0, 50, 100)),
            cluster("west", "ams", room(10, 0, 100)),
            cluster("south", "fra", room(90, 0, 100)));

    /** Sizes are in GiB, with a core for each. */
    private static Soonest.Room room(int headroom, int backlog, int capacity) {
        return new Soonest.Room(
                Resources.ofMibAndCores(headroom * 1024L, headroom),
                Resources.ofMibAndCores(backlog * 1024L, backlog),
                Resources.ofMibAndCores(capacity * 1024L, capacity));
    }

    private static Candidate cluster(String name, String dataCentre, Soonest.Room room) {
        return new Candidate(name, dataCentre, false, true, true, room);
    }

    private static Wish wish(String user, String queue, String label, String... tags) {
        return new Wish(user, queue, label, List.of(tags), MASTER);
    }

    private static List<String> ranked(Chooser chooser, Wish wish, List<Candidate> all) {
        return chooser.rank(wish, all).stream().map(Home::cluster).toList();
    }

    private static Rule rule(Set<String> users, Set<String> queues, Set<String> labels, String cluster) {
        return new Rule("to-" + cluster, users, queues, labels, Set.of(cluster), Set.of());
    }

    @Test
    void theClusterWithMostToSpareComesFirstAndSaysWhy() {
        assertThat(ranked(NO_RULES, wish("ana", "", ""), SITE)).containsExactly("south", "west", "east");
        assertThat(NO_RULES.rank(wish("ana", "", ""), SITE).get(0))
                .isEqualTo(
                        new Home(
                                "south",
                                "ana",
                                "it would start soonest there of 3 clusters: 92160 MiB were free in its queue, and 0 MiB waited"));
    }

    @Test
    void ofFullClustersTheOneThatClearsItsBacklogSoonestWins() {
        assertThat(ranked(
                        NO_RULES,
                        wish("ana", "", ""),
                        List.of(
                                cluster("small", "", room(0, 20, 10)),
                                cluster("large", "", room(0, 200, 1000)),
                                cluster("empty", "", Soonest.Room.NONE))))
                .containsExactly("large", "small", "empty");
    }

    @Test
    void whatWasSentSinceTheLastLookCountsAsBacklog() {
        Soonest.Room idle = room(10, 0, 10);
        assertThat(ranked(
                        NO_RULES,
                        wish("ana", "", ""),
                        List.of(cluster("east", "", idle.after(MASTER)), cluster("west", "", idle))))
                .containsExactly("west", "east");
    }

    @Test
    void aTagBeatsRulesAndLoad() {
        Chooser chooser = new Chooser(List.of(rule(Set.of(), Set.of(), Set.of(), "west")));
        assertThat(ranked(chooser, wish("ana", "", "", "heddle.cluster=east"), SITE))
                .containsExactly("east");
        assertThat(ranked(NO_RULES, wish("ana", "", "", "heddle.data-centre=ams"), SITE))
                .containsExactly("west", "east");
    }

    @Test
    void theFirstRuleWhoseEveryConditionHoldsDecides() {
        Chooser chooser = new Chooser(List.of(
                rule(Set.of("ana"), Set.of("etl"), Set.of(), "east"),
                rule(Set.of(), Set.of(), Set.of("gpu"), "west"),
                new Rule("local", Set.of("bo"), Set.of(), Set.of(), Set.of(), Set.of("ams"))));
        assertThat(ranked(chooser, wish("ana", "root.etl.daily", "gpu"), SITE)).containsExactly("east");
        assertThat(ranked(chooser, wish("ana", "etl2", "gpu"), SITE)).containsExactly("west");
        assertThat(ranked(chooser, wish("bo", "etl", ""), SITE)).containsExactly("west", "east");
        assertThat(ranked(chooser, wish("cy", "etl", ""), SITE)).containsExactly("south", "west", "east");
    }

    @Test
    void clustersThatLackTheQueueOrTheNodesAreLeftOutUnlessAllDo() {
        Candidate noQueue = new Candidate("no-queue", "", false, false, true, room(99, 0, 100));
        Candidate noNodes = new Candidate("no-nodes", "", false, true, false, room(99, 0, 100));
        assertThat(ranked(NO_RULES, wish("ana", "etl", "gpu"), List.of(noQueue, noNodes, SITE.get(0))))
                .containsExactly("east");
        assertThat(ranked(NO_RULES, wish("ana", "etl", "gpu"), List.of(noQueue)))
                .containsExactly("no-queue");
    }

    @Test
    void aDrainingClusterTakesNothing() {
        Candidate draining = new Candidate("old", "", true, true, true, room(99, 0, 100));
        assertThat(ranked(NO_RULES, wish("ana", "", ""), List.of(draining, SITE.get(0))))
                .containsExactly("east");
        assertThatThrownBy(() -> NO_RULES.rank(wish("ana", "", "", "heddle.cluster=old"), List.of(draining)))
                .hasMessageContaining("old is draining");
        assertThatThrownBy(() -> NO_RULES.rank(wish("ana", "", ""), List.of(draining)))
                .hasMessageContaining("No cluster takes new work");
    }

    @Test
    void anUnknownNameIsRefusedWithTheKnownOnes() {
        assertThatThrownBy(() -> NO_RULES.rank(wish("ana", "", "", "heddle.cluster=north"), SITE))
                .hasMessageContainingAll("'north'", "Known: east, west, south.");
        assertThatThrownBy(() -> NO_RULES.rank(wish("ana", "", "", "heddle.data-centre=lon"), SITE))
                .hasMessageContaining("Known: ams, fra.");
    }
}
