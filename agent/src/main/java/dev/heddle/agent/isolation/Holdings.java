package dev.heddle.agent.isolation;

import static java.util.stream.Collectors.toSet;

import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Gives each container its NUMA nodes, GPUs and traffic class, and remembers them across restarts. Any thread may call it. */
final class Holdings {
    private final Shelf shelf;
    private final Optional<Numa> numa;
    private final Gpus gpus;
    private final boolean classifies;
    private final Map<String, Holding> held = new HashMap<>();

    Holdings(Shelf shelf, Optional<Numa> numa, Gpus gpus, boolean classifies) throws IOException {
        this.shelf = shelf;
        this.numa = numa;
        this.gpus = gpus;
        this.classifies = classifies;
        shelf.readAll(Holding::from).forEach(holding -> held.put(holding.container(), holding));
    }

    synchronized Holding take(Claim claim, boolean inImage) throws IOException {
        Set<Integer> classes = held.values().stream().map(Holding::trafficClass).collect(toSet());
        Set<Integer> busy = held.values().stream()
                .flatMap(holding -> holding.gpus().stream())
                .collect(toSet());
        return keep(new Holding(
                claim.container(),
                inImage,
                place(claim, List.of()),
                gpus.assign(claim.namedGpus(), claim.gpus(), busy),
                classifies
                        ? IntStream.iterate(Bandwidth.FIRST_CLASS, next -> next + 1)
                                .filter(each -> !classes.contains(each))
                                .findFirst()
                                .orElseThrow()
                        : 0));
    }

    /** Finds the NUMA nodes for a new size. */
    synchronized Optional<Holding> resize(Claim claim) throws IOException {
        Holding before = held.get(claim.container());
        return before == null ? Optional.empty() : Optional.of(keep(before.on(place(claim, before.numa()))));
    }

    synchronized Optional<Holding> of(String container) {
        return Optional.ofNullable(held.get(container));
    }

    synchronized Set<String> containers() {
        return Set.copyOf(held.keySet());
    }

    synchronized void free(String container) {
        held.remove(container);
        shelf.remove(container);
    }

    private List<Numa.Part> place(Claim claim, List<Numa.Part> present) {
        return numa.map(nodes -> nodes.choose(
                        claim.memoryBytes() >> 20,
                        claim.cores(),
                        held.values().stream()
                                .filter(other -> !other.container().equals(claim.container()))
                                .flatMap(other -> other.numa().stream())
                                .toList(),
                        present))
                .orElse(List.of());
    }

    private Holding keep(Holding holding) throws IOException {
        shelf.put(holding.container(), holding.toFields());
        held.put(holding.container(), holding);
        return holding;
    }
}
