package dev.heddle.agent.container;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.isolation.Claim;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.wire.Containers;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;

/**
 * What the manager allowed a container: the signed part of its token.
 *
 * @param token kept whole, because a manager that restarts rebuilds the container from what the agent reports of it
 */
public record Grant(ContainerTokenIdentifier token, ContainerId id, Account user) {
    public static Grant decode(ByteString identifier) throws IOException {
        ContainerTokenIdentifier token = new ContainerTokenIdentifier();
        token.readFields(new DataInputStream(identifier.newInput()));
        if (token.getContainerID() == null || token.getResource() == null) {
            throw new IOException("the token names no container");
        }
        return new Grant(token, token.getContainerID(), new Account(token.getApplicationSubmitter()));
    }

    ByteString encoded() {
        return token.getProto().toByteString();
    }

    public ApplicationId application() {
        return Layout.applicationOf(id);
    }

    public ContainerKey key() {
        ApplicationId application = application();
        return new ContainerKey(
                new ApplicationKey(application.getClusterTimestamp(), application.getId())
                        .attempt(id.getApplicationAttemptId().getAttemptId()),
                id.getContainerId());
    }

    boolean isMaster() {
        return token.getContainerType() == ContainerType.APPLICATION_MASTER;
    }

    public Role role() {
        return Role.of(
                isMaster(),
                token.getPriority() == null ? 0 : token.getPriority().getPriority());
    }

    public int cores() {
        return token.getResource().getVirtualCores();
    }

    Claim claim() {
        long gpus = token.getProto().getResource().getResourceValueMapList().stream()
                .filter(type -> type.getKey().equals(ResourceTypes.GPU))
                .mapToLong(ResourceInformationProto::getValue)
                .sum();
        return new Claim(
                id.toString(),
                user,
                memoryBytes(),
                cores(),
                gpus,
                Containers.devicesIn(token.getProto().getAllocationTagsList()));
    }

    public long memoryBytes() {
        return token.getResource().getMemorySize() << 20;
    }
}
