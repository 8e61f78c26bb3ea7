package dev.heddle.store;

import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.model.Durable;
import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All that a store holds. Applications and attempts are in the order of their ids. */
public record Snapshot(List<Change.Put> records) {
    public List<ApplicationRecord> applications() {
        return core(ApplicationRecord.class)
                .sorted(Comparator.comparing(
                        application -> application.submission().id()))
                .toList();
    }

    public List<AttemptRecord> attempts() {
        Comparator<AttemptKey> order =
                Comparator.comparing(AttemptKey::application).thenComparingInt(AttemptKey::number);
        return core(AttemptRecord.class)
                .sorted(Comparator.comparing(AttemptRecord::id, order))
                .toList();
    }

    public Durable.NodeSettings nodeSettings() {
        return core(Durable.NodeSettings.class).findAny().orElse(Durable.NodeSettings.NONE);
    }

    public Durable.Census census() {
        return core(Durable.Census.class).findAny().orElse(Durable.Census.NONE);
    }

    public List<Change.Launch> launches() {
        return all(Change.Launch.class).toList();
    }

    public List<Change.History> histories() {
        return all(Change.History.class).toList();
    }

    public Optional<Change.Queues> queues() {
        return all(Change.Queues.class).findAny();
    }

    public Optional<Change.MasterKeys> masterKeys() {
        return all(Change.MasterKeys.class).findAny();
    }

    public Optional<Change.Run> lastRun() {
        return all(Change.Run.class).findAny();
    }

    public List<Change.AccessToken> accessTokens() {
        return all(Change.AccessToken.class).toList();
    }

    public List<Change.DelegationToken> delegationTokens() {
        return all(Change.DelegationToken.class).toList();
    }

    public List<Change.JobTokens> jobTokens() {
        return all(Change.JobTokens.class).toList();
    }

    private <T extends Change.Put> Stream<T> all(Class<T> kind) {
        return records.stream().filter(kind::isInstance).map(kind::cast);
    }

    private <T extends Durable> Stream<T> core(Class<T> kind) {
        return all(Change.Core.class)
                .map(Change.Core::record)
                .filter(kind::isInstance)
                .map(kind::cast);
    }
}
