package dev.heddle.yarn.usage;

import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.MethodDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.ServiceDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.RpcController;

/** The description of a service whose calls take and give plain bytes. It is never called. */
record BytesService(ServiceDescriptor descriptor) implements BlockingService {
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
