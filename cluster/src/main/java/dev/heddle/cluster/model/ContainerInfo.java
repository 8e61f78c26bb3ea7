package dev.heddle.cluster.model;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;

/**
 * The facts of a container.
 *
 * @param size as granted: what its master sees
 * @param devices the GPUs of its node that it may use, by index
 * @param version how often its size has changed
 */
public record ContainerInfo(
        ContainerKey id,
        NodeAddress node,
        AskKey ask,
        Resources size,
        String partition,
        List<String> tags,
        List<Integer> devices,
        boolean master,
        long createdMillis,
        int version) {
    public ContainerInfo resized(Resources newSize) {
        return new ContainerInfo(id, node, ask, newSize, partition, tags, devices, master, createdMillis, version + 1);
    }
}
