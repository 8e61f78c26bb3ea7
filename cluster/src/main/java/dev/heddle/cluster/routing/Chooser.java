package dev.heddle.cluster.routing;

import static java.util.stream.Collectors.joining;

import dev.heddle.cluster.model.Tags;
import dev.heddle.scheduler.reason.RefusedException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Ranks the clusters for an application: by its tags, then by the site's first rule that matches, and then by {@link Soonest}. */
public record Chooser(List<Rule> rules) {
    /**
     * The homes to try, the best first. There is at least one.
     *
     * @throws RefusedException if no cluster may take it
     */
    public List<Home> rank(Wish wish, List<Candidate> all) {
        Optional<String> named = Tags.clusterIn(wish.tags());
        if (named.isPresent()) {
            return List.of(named(named.get(), wish, all));
        }
        Optional<Rule> rule = rules.stream().filter(each -> each.matches(wish)).findFirst();
        Optional<String> dataCentre = Tags.dataCentreIn(wish.tags());
        dataCentre.ifPresent(name -> requireKnown("data centre", name, all, Candidate::dataCentre));
        List<Candidate> open = all.stream()
                .filter(each -> !each.draining())
                .filter(each -> rule.map(it -> it.allows(each)).orElse(true))
                .filter(each ->
                        dataCentre.map(each.dataCentre()::equalsIgnoreCase).orElse(true))
                .toList();
        String scope = dataCentre.map(name -> " in data centre " + name).orElse("")
                + rule.map(it -> " under the rule " + it.name()).orElse("");
        if (open.isEmpty()) {
            throw refused("No cluster%s takes new work. Name one with the tag heddle.cluster=NAME, or ask an operator."
                    .formatted(scope));
        }
        // A queue that is made on demand cannot be told from one that is missing, so a rule is taken at its word.
        List<Candidate> able =
                preferring(preferring(open, Candidate::hasNodes), each -> each.hasQueue() || rule.isPresent());
        return able.stream()
                .sorted(Soonest.order(Candidate::room, wish.master()))
                .map(each -> new Home(
                        each.name(),
                        wish.user(),
                        able.size() == 1
                                ? "it is the only cluster%s that can take it".formatted(scope)
                                : "it would start soonest there of %d clusters%s: %d MiB were free in its queue, and %d MiB waited"
                                        .formatted(
                                                able.size(),
                                                scope,
                                                each.room().headroom().memoryMib(),
                                                each.room().backlog().memoryMib())))
                .toList();
    }

    private static Home named(String name, Wish wish, List<Candidate> all) {
        if (requireKnown("cluster", name, all, Candidate::name).draining()) {
            throw refused(
                    "Cluster %s is draining, and takes no new work. Name another in the tag heddle.cluster, or leave it out."
                            .formatted(name));
        }
        return new Home(name, wish.user(), "the tag heddle.cluster names it");
    }

    private static Candidate requireKnown(
            String kind, String name, List<Candidate> all, Function<Candidate, String> nameOf) {
        return all.stream()
                .filter(each -> nameOf.apply(each).equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> {
                    String known = all.stream()
                            .map(nameOf)
                            .filter(each -> !each.isEmpty())
                            .distinct()
                            .collect(joining(", "));
                    return refused("No %s is named '%s'. Known: %s. Correct the application's tag."
                            .formatted(kind, name, known.isEmpty() ? "none" : known));
                });
    }

    /** If none passes, all stay: the chosen cluster's own refusal says best what is wrong. */
    private static List<Candidate> preferring(List<Candidate> candidates, Predicate<Candidate> test) {
        return candidates.stream().anyMatch(test)
                ? candidates.stream().filter(test).toList()
                : candidates;
    }

    private static RefusedException refused(String message) {
        return new RefusedException(RefusedException.Code.CONFLICT, message);
    }
}
