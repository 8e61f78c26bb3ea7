package dev.heddle.agent.container;

import dev.heddle.agent.cache.ResourceCache;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.launch.Workspaces;
import dev.heddle.agent.process.ContainerProcess;
import dev.heddle.agent.state.Fields;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The {@link Supervisor}'s entry for one container, guarded by its lock. What is null depends on the state. */
final class Container {
    /** Masters and the manager may still stop, or ask after, a container that ended this long ago. */
    private static final Duration REMEMBERED = Duration.ofMinutes(10);

    Grant grant;
    ContainerState state = ContainerState.LOCALIZING;
    Instant endedAt = Instant.EPOCH;
    boolean endDelivered;
    boolean growthPending;

    @Nullable
    LaunchRequest request;

    ResourceCache.@Nullable Lease lease;

    @Nullable
    Future<?> fetch;

    Workspaces.@Nullable Fetched fetched;

    @Nullable
    ContainerProcess process;

    @Nullable
    Ending ending;

    Container(Grant grant, @Nullable LaunchRequest request) {
        this.grant = grant;
        this.request = request;
    }

    String name() {
        return grant.id().toString();
    }

    ContainerView view() {
        return new ContainerView(
                grant, state, Optional.ofNullable(state.isOver() ? ending : null), Optional.ofNullable(process));
    }

    boolean mayBeForgotten(Instant now) {
        return state == ContainerState.RETIRED
                && now.isAfter(endedAt.plus(REMEMBERED))
                && now.toEpochMilli() > grant.token().getExpiryTimeStamp();
    }

    /** A live container is stored with its request, and with an ending if it is being stopped. */
    Fields toFields() {
        Fields fields = new Fields().with("grant", grant.encoded());
        if (request != null) {
            fields.with("request", request.encoded());
        }
        if (ending != null) {
            fields.with("status", ending.status()).with("diagnostics", ending.diagnostics());
        }
        return state.isOver() ? fields.with("ended", endedAt.toEpochMilli()) : fields;
    }

    static Container from(Fields fields) throws IOException {
        boolean isOver = fields.has("ended");
        Container container = new Container(
                Grant.decode(fields.bytes("grant")), isOver ? null : LaunchRequest.decode(fields.bytes("request")));
        if (isOver || fields.has("status")) {
            container.ending = new Ending(fields.integer("status"), fields.text("diagnostics"));
        }
        if (isOver) {
            container.state = ContainerState.ENDED;
            container.endedAt = Instant.ofEpochMilli(fields.number("ended"));
        }
        return container;
    }
}
