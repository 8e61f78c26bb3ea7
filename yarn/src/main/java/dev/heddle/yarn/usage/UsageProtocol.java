package dev.heddle.yarn.usage;

import dev.heddle.yarn.rpc.OneCall;
import org.apache.hadoop.ipc.ProtocolInfo;
import org.apache.hadoop.security.KerberosInfo;
import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * One call, from an encoded {@link UsageReport} to an encoded {@link UsageReply}. It is optional: a stock manager, or one
 * that knows only another version, refuses it, and the agent goes on without. Any change to either record raises the version.
 */
@ProtocolInfo(protocolName = "dev.heddle.UsageProtocol", protocolVersion = 1)
@KerberosInfo(serverPrincipal = YarnConfiguration.RM_PRINCIPAL, clientPrincipal = YarnConfiguration.NM_PRINCIPAL)
public interface UsageProtocol {
    BytesValue report(@Nullable RpcController unused, BytesValue report) throws ServiceException;

    static BlockingService shape() {
        return new OneCall("Usage", "report");
    }
}
