package dev.heddle.agent.container;

import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;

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

    public long memoryBytes() {
        return token.getResource().getMemorySize() << 20;
    }
}
