package dev.heddle.yarn.rpc;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.ipc.ProtobufRpcEngine2;
import org.apache.hadoop.ipc.ProtobufRpcEngineCallback2;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.BlockingService;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.MethodDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.ServiceDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.Parser;
import org.apache.hadoop.thirdparty.protobuf.RpcController;
import org.apache.hadoop.thirdparty.protobuf.ServiceException;
import org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * The table of one protocol's calls, by the type of their requests. Every call passes its guard, and one with no entry
 * is refused as unsupported. It is filled before its port starts; after that the port's handler threads call it.
 */
public final class Endpoint implements BlockingService {
    /** Answers a request, or throws the error that the caller gets. */
    @FunctionalInterface
    public interface Handler<Q, A> {
        A answer(Q request) throws YarnException, IOException;
    }

    /** Stands between every call and its handler. It runs on the handler thread, so it can ask who the {@link #caller()} is. */
    @FunctionalInterface
    public interface Guard {
        Guard OPEN = (request, handler) -> handler.answer(request);

        /** Gives the handler's answer, or throws if the caller may not have it. */
        CompletableFuture<? extends Message> admit(
                Message request, Handler<Message, CompletableFuture<? extends Message>> handler)
                throws YarnException, IOException;
    }

    private final BlockingService shape;
    private final Guard guard;
    private final List<Message> prototypes;
    private final Map<Class<?>, Handler<Message, CompletableFuture<? extends Message>>> handlers = new HashMap<>();

    /**
     * Starts an empty table.
     *
     * @param shape the protocol's generated service, which supplies descriptors and prototypes and is never called
     */
    public Endpoint(BlockingService shape, Guard guard) {
        this(shape, guard, Map.of());
    }

    /** With parsers of our own for some types of request. */
    public Endpoint(
            BlockingService shape, Guard guard, Map<Class<? extends Message>, Parser<? extends Message>> parsers) {
        this.shape = shape;
        this.guard = guard;
        this.prototypes = shape.getDescriptorForType().getMethods().stream()
                .map(shape::getRequestPrototype)
                .map(prototype -> CautiousParser.standingInFor(
                        prototype, parsers.getOrDefault(prototype.getClass(), prototype.getParserForType())))
                .toList();
    }

    /** Who made the call that this handler thread is serving. */
    public static UserGroupInformation caller() {
        return requireNonNull(Server.getRemoteUser(), "not on an RPC handler thread");
    }

    /** Adds a call that is answered on the handler thread. */
    public <Q extends Message> Endpoint now(Class<Q> type, Handler<Q, Message> handler) {
        return later(type, request -> CompletableFuture.completedFuture(handler.answer(request)));
    }

    /** Adds a call whose reply is sent by whichever thread completes it. The handler thread goes on at once. */
    public <Q extends Message> Endpoint later(Class<Q> type, Handler<Q, CompletableFuture<? extends Message>> handler) {
        handlers.put(type, request -> handler.answer(type.cast(request)));
        return this;
    }

    @Override
    public @Nullable Message callBlockingMethod(
            MethodDescriptor method, @Nullable RpcController controller, Message request) throws ServiceException {
        CompletableFuture<? extends Message> answer;
        try {
            CautiousParser.requireParsed(request);
            answer = guard.admit(request, handlers.getOrDefault(request.getClass(), other -> {
                throw unsupported(method);
            }));
            if (answer.isDone()) {
                return answer.join();
            }
        } catch (YarnException | IOException | RuntimeException e) {
            throw new ServiceException(Refusals.onWire(e));
        }
        // Nothing may throw from here on: Hadoop would take this thread's next call for the deferred one.
        ProtobufRpcEngineCallback2 reply = ProtobufRpcEngine2.Server.registerForDeferredResponse2();
        var unused = answer.whenComplete((response, failure) -> {
            if (failure == null) {
                reply.setResponse(response);
            } else {
                reply.error(Refusals.onWire(failure));
            }
        });
        return null;
    }

    /** Distributed shell asks for resource profiles, and goes on without them on exactly this class. */
    private static YarnException unsupported(MethodDescriptor method) {
        return new YARNFeatureNotEnabledException(
                "Heddle does not support %s. See docs/compatibility.md for the calls that it does."
                        .formatted(method.getName()));
    }

    @Override
    public ServiceDescriptor getDescriptorForType() {
        return shape.getDescriptorForType();
    }

    @Override
    public Message getRequestPrototype(MethodDescriptor method) {
        return prototypes.get(method.getIndex());
    }

    @Override
    public Message getResponsePrototype(MethodDescriptor method) {
        return shape.getResponsePrototype(method);
    }
}
