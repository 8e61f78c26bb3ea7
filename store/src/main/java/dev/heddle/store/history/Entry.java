package dev.heddle.store.history;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import java.util.List;

/** Something that history keeps of one application. Writing an entry twice does no harm. */
public sealed interface Entry {
    ApplicationKey id();

    /**
     * The application itself. The other entries are deleted with it.
     *
     * @param viewers who may see it beside its owner and administrators, as Hadoop writes an access list
     */
    record Application(ApplicationStatus status, String viewers) implements Entry {
        @Override
        public ApplicationKey id() {
            return status.id();
        }
    }

    /** Some of its containers, at least one. A row for each would cost more than granting it did. */
    record Containers(List<EndedContainer> ended) implements Entry {
        @Override
        public ApplicationKey id() {
            return ended.get(0).info().id().application();
        }
    }

    /**
     * Somebody asked for a shell in one of its containers.
     *
     * @param refusal empty if it was allowed
     */
    record Shell(ContainerKey container, String user, String from, long atMillis, String refusal) implements Entry {
        @Override
        public ApplicationKey id() {
            return container.application();
        }
    }
}
