package dev.heddle.cluster;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.scheduler.Grant;
import org.jspecify.annotations.Nullable;

/** A container, from its grant until its master has heard of its end. */
final class Container {

    final Application application;
    final Node node;
    final Grant grant;

    ContainerInfo info;
    ContainerState state;
    long deliveredAt;
    /** A change of size that its agent may have missed, because it had not reported the container yet. */
    Effect.@Nullable Resized earlyResize;

    /** Set when it ends. */
    @Nullable
    Exit exit;

    /** Whether its agent has reported its exit, and waits to be told to drop it. */
    boolean exitOnNode;

    Container(ContainerInfo info, Application application, Node node, Grant grant, ContainerState state) {
        this.info = info;
        this.application = application;
        this.node = node;
        this.grant = grant;
        this.state = state;
    }

    /** Null while a gang holds the grant back, and once its container has ended. */
    static @Nullable Container of(Grant grant) {
        Container container = grant.owner(Container.class);
        return container == null || container.state == ContainerState.ENDED ? null : container;
    }
}
