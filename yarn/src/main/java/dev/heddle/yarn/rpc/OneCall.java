package dev.heddle.yarn.rpc;

import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorProto;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.MethodDescriptorProto;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.ServiceDescriptorProto;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.DescriptorValidationException;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FileDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.MethodDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.ServiceDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.RpcController;

/**
 * The shape of a service with one call, which takes and gives plain bytes. It is what protoc would generate for Hadoop's
 * server, which such a protocol is not worth adding to the build. It is never called.
 */
public final class OneCall implements BlockingService {
    private final ServiceDescriptor descriptor;

    public OneCall(String service, String call) {
        String bytes = "." + BytesValue.getDescriptor().getFullName();
        FileDescriptorProto file = FileDescriptorProto.newBuilder()
                .setName(service)
                .addDependency(BytesValue.getDescriptor().getFile().getName())
                .addService(ServiceDescriptorProto.newBuilder()
                        .setName(service)
                        .addMethod(MethodDescriptorProto.newBuilder()
                                .setName(call)
                                .setInputType(bytes)
                                .setOutputType(bytes)))
                .build();
        try {
            descriptor = FileDescriptor.buildFrom(
                            file,
                            new FileDescriptor[] {BytesValue.getDescriptor().getFile()})
                    .getServices()
                    .get(0);
        } catch (DescriptorValidationException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public ServiceDescriptor getDescriptorForType() {
        return descriptor;
    }

    @Override
    public Message callBlockingMethod(MethodDescriptor method, RpcController controller, Message request) {
        throw new UnsupportedOperationException("an endpoint answers in its place");
    }

    @Override
    public Message getRequestPrototype(MethodDescriptor method) {
        return BytesValue.getDefaultInstance();
    }

    @Override
    public Message getResponsePrototype(MethodDescriptor method) {
        return BytesValue.getDefaultInstance();
    }
}
