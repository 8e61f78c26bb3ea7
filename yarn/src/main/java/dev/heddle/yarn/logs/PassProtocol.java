package dev.heddle.yarn.logs;

import dev.heddle.yarn.security.Pass;
import org.apache.hadoop.ipc.ProtocolInfo;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.jspecify.annotations.Nullable;

/**
 * One call on the clients' port, so that the manager knows the caller as it knows a submitter. It takes an application's id and
 * gives a {@link Pass} for each cluster that it runs on, both in UTF-8. Any change raises the version.
 */
@ProtocolInfo(protocolName = "dev.heddle.PassProtocol", protocolVersion = PassProtocol.VERSION)
public interface PassProtocol {
    long VERSION = 1;

    BytesValue pass(@Nullable RpcController unused, BytesValue application) throws ServiceException;
}
