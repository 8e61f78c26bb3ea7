package dev.heddle.yarn.usage;

import org.apache.hadoop.ipc.ProtocolInfo;
import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorProto;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.MethodDescriptorProto;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.ServiceDescriptorProto;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.DescriptorValidationException;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FileDescriptor;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.jspecify.annotations.Nullable;

/**
 * One call, from an encoded {@link UsageReport} to an encoded {@link UsageReply}. It is optional: a stock manager, or one
 * that knows only another version, refuses it, and the agent goes on without. Any change to either record raises the version.
 */
@ProtocolInfo(protocolName = "dev.heddle.UsageProtocol", protocolVersion = 1)
public interface UsageProtocol {
    BytesValue report(@Nullable RpcController unused, BytesValue report) throws ServiceException;

    /** What protoc would generate for Hadoop's server, which a protocol of one call is not worth adding to the build. */
    static BlockingService shape() {
        String bytes = "." + BytesValue.getDescriptor().getFullName();
        FileDescriptorProto file = FileDescriptorProto.newBuilder()
                .setName("heddle-usage")
                .addDependency(BytesValue.getDescriptor().getFile().getName())
                .addService(ServiceDescriptorProto.newBuilder()
                        .setName("Usage")
                        .addMethod(MethodDescriptorProto.newBuilder()
                                .setName("report")
                                .setInputType(bytes)
                                .setOutputType(bytes)))
                .build();
        try {
            return new BytesService(FileDescriptor.buildFrom(
                            file,
                            new FileDescriptor[] {BytesValue.getDescriptor().getFile()})
                    .getServices()
                    .get(0));
        } catch (DescriptorValidationException e) {
            throw new IllegalStateException(e);
        }
    }
}
