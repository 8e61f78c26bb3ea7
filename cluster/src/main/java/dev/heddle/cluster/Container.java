package dev.heddle.cluster;

import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.ContainerState;
import dev.heddle.cluster.model.Exit;
import dev.heddle.scheduler.Grant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A container, from its grant until its master has heard of its end. */
final class Container {
    final ContainerInfo info;
    final Application application;
    final Node node;
    final Grant grant;

    ContainerState state;
    long deliveredAt;

    /** Set when it ends. */
    @Nullable
    Exit exit;

    /** Whether its agent has reported its exit, and waits to be told to drop it. */
    boolean exitOnNode;

    int slotInApplication;
    int slotOnNode;

    Container(ContainerInfo info, Application application, Node node, Grant grant, ContainerState state) {
        this.info = info;
        this.application = application;
        this.node = node;
        this.grant = grant;
        this.state = state;
    }

    /** Joins the live containers of its application and of its node. */
    void link() {
        slotInApplication = application.containers.size();
        application.containers.add(this);
        slotOnNode = node.containers.size();
        node.containers.add(this);
    }

    /** Leaves both in constant time: the last of each list takes its slot. */
    void unlink() {
        fill(application.containers, slotInApplication).slotInApplication = slotInApplication;
        fill(node.containers, slotOnNode).slotOnNode = slotOnNode;
    }

    private static Container fill(List<Container> containers, int slot) {
        Container last = containers.get(containers.size() - 1);
        containers.set(slot, last);
        containers.remove(containers.size() - 1);
        return last;
    }
}
