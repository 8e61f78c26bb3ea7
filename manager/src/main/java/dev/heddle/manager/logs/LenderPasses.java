package dev.heddle.manager.logs;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.manager.writer.Threads;
import dev.heddle.yarn.security.Pass;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The passes that lenders have signed for applications of this cluster, since their agents take no others. Any thread may call it. */
public final class LenderPasses {
    private record Kept(String text, long receivedMillis) {}

    private final Map<ApplicationKey, Map<String, Kept>> byApplication = new ConcurrentHashMap<>();

    public void keep(ApplicationKey application, String lender, String pass) {
        byApplication.compute(application, (id, before) -> {
            Map<String, Kept> byLender = before == null ? new TreeMap<>() : new TreeMap<>(before);
            byLender.put(lender, new Kept(pass, Threads.steadyMillis()));
            return byLender;
        });
    }

    /** A chore. Passes outlast their application, whose reader may have its last lines to fetch. */
    public void sweep() {
        long oldest = Threads.steadyMillis() - Pass.LIFETIME.toMillis();
        byApplication
                .values()
                .removeIf(byLender -> byLender.values().stream().allMatch(kept -> kept.receivedMillis() < oldest));
    }

    Stream<String> of(ApplicationKey application) {
        return byApplication.getOrDefault(application, Map.of()).values().stream()
                .map(Kept::text);
    }
}
