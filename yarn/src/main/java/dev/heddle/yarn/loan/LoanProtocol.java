package dev.heddle.yarn.loan;

import org.apache.hadoop.ipc.ProtocolInfo;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.jspecify.annotations.Nullable;

/** One call on the lender's port for clients. It takes a {@link LoanCall}, and gives a {@link LoanAnswer}. Any change raises the version. */
@ProtocolInfo(protocolName = "dev.heddle.LoanProtocol", protocolVersion = LoanProtocol.VERSION)
public interface LoanProtocol {
    long VERSION = 1;

    BytesValue borrow(@Nullable RpcController unused, BytesValue call) throws ServiceException;
}
