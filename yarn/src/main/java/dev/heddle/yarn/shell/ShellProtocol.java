package dev.heddle.yarn.shell;

import org.apache.hadoop.ipc.ProtocolInfo;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.jspecify.annotations.Nullable;

/**
 * One call on the clients' port, so that the manager knows the caller as it knows a submitter. It takes a container's id, and
 * gives its agent's HTTP {@code host:port}, a space and a {@link Ticket}, all in UTF-8. Any change raises the version.
 */
@ProtocolInfo(protocolName = "dev.heddle.ShellProtocol", protocolVersion = ShellProtocol.VERSION)
public interface ShellProtocol {
    long VERSION = 1;

    BytesValue open(@Nullable RpcController unused, BytesValue container) throws ServiceException;
}
