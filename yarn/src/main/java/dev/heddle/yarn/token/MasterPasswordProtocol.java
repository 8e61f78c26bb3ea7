package dev.heddle.yarn.token;

import org.apache.hadoop.ipc.ProtocolInfo;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.jspecify.annotations.Nullable;

/**
 * One call on the clients' port, by which a router that acts for an application's owner learns the password of its master's token. SASL
 * never sends a password, so the router cannot check a master without it. It takes the application's id, the attempt's number and the
 * key's, with spaces between. Any change raises the version.
 */
@ProtocolInfo(protocolName = "dev.heddle.MasterPasswordProtocol", protocolVersion = MasterPasswordProtocol.VERSION)
public interface MasterPasswordProtocol {
    long VERSION = 1;

    BytesValue password(@Nullable RpcController unused, BytesValue token) throws ServiceException;
}
