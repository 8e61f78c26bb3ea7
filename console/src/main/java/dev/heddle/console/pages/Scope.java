package dev.heddle.console.pages;

import dev.heddle.api.Gap;
import dev.heddle.api.ManyClusters;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which clusters a page is over.
 *
 * @param names all that a router has; none on a manager's own console
 * @param chosen the one to which the address narrows the page
 */
public record Scope(List<String> names, @Nullable String chosen, List<Gap> gaps, String path, Parameters query) {
    private static final Set<String> OF_ANY_CLUSTER = Set.of("/", "/queues", "/queues/edit", "/labels", "/fleet");
    private static final Set<String> FILTERED = Set.of("/applications", "/nodes");

    /** Once the page has all its figures, so that the gaps are complete. */
    static Scope of(Context request) {
        List<String> names = Doorman.clusters(request).map(ManyClusters::names).orElse(List.of());
        return new Scope(
                names,
                Doorman.chosen(request).filter(names::contains).orElse(null),
                Doorman.declareGaps(request),
                request.path(),
                new Parameters(request.queryParamMap()));
    }

    public boolean isMany() {
        return !names.isEmpty();
    }

    /** Whether a change that is for a whole cluster knows which. */
    public boolean isOne() {
        return chosen != null || names.size() <= 1;
    }

    /** An address, within the chosen cluster. */
    public String link(String address) {
        return Links.in(chosen, address);
    }

    /**
     * This page for another cluster, or for all.
     *
     * @param section where to go from a page that is about one application or node
     */
    public String switchTo(@Nullable String cluster, String section) {
        if (FILTERED.contains(path)) {
            Map<String, List<String>> filters = new HashMap<>(query.values());
            filters.remove("after");
            return path + new Parameters(filters).with(Parameters.CLUSTER, cluster);
        }
        return Links.in(cluster, OF_ANY_CLUSTER.contains(path) ? path : section);
    }
}
