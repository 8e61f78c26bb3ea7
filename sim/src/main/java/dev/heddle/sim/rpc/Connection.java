package dev.heddle.sim.rpc;

import dev.heddle.sim.SimulationException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.apache.hadoop.ipc.ClientId;
import org.apache.hadoop.ipc.RpcConstants;
import org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos.IpcConnectionContextProto;
import org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos.UserInformationProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcKindProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcRequestHeaderProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcRequestHeaderProto.OperationProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcResponseHeaderProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcResponseHeaderProto.RpcStatusProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.thirdparty.protobuf.CodedOutputStream;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.jspecify.annotations.Nullable;

/**
 * One socket to a port, with any number of calls in flight. It opens when it has a call to send. Like Hadoop's client,
 * it sends a call again after a lost connection or a retriable refusal.
 */
public final class Connection {
    private static final int SASL_CALL_ID = -33;
    private static final int MAX_PACKET_BYTES = 128 << 20;
    private static final int RETRY_MILLIS = 1000;

    @SuppressWarnings("ArrayRecordComponent") // Calls are never compared.
    private record Call(Method method, byte[] request, Reply reply) {}

    private final Loop loop;
    private final Port port;
    private final String user;
    private final byte[] clientId = ClientId.getClientId();
    private final Deque<Call> unsent = new ArrayDeque<>(1);
    private final Map<Integer, Call> inFlight = new LinkedHashMap<>(2);
    private @Nullable TokenProto token;
    private @Nullable SelectionKey socket;
    private @Nullable Handshake login;
    private @Nullable SaslClient wrapper;
    private @Nullable ByteBuffer unread;
    private @Nullable ByteBuffer unwritten;
    private boolean takesCalls;
    private boolean pausing;
    private int nextCallId;

    public Connection(Loop loop, Port port, String user) {
        this.loop = loop;
        this.port = port;
        this.user = user;
    }

    /** From its next opening on, the connection logs in with this token instead of a ticket or a user's name. */
    public void use(TokenProto newToken) {
        token = newToken;
    }

    public void call(Method method, Message request, Reply reply) {
        call(method, request.toByteArray(), reply);
    }

    public void call(Method method, byte[] request, Reply reply) {
        send(new Call(method, request, reply));
    }

    /** Drops the socket and whatever was not answered. */
    public void close() {
        disconnect();
        unsent.clear();
    }

    private void send(Call call) {
        unsent.add(call);
        if (unsent.size() == 1) {
            loop.flushSoon(this);
        }
    }

    void flush() {
        if (unsent.isEmpty() || pausing) {
            return;
        }
        try {
            if (socket == null) {
                connect();
            } else if (takesCalls && unwritten == null) {
                writeCalls(socket);
            }
        } catch (IOException e) {
            lost(String.valueOf(e.getMessage()));
        }
    }

    void ready(SelectionKey key) {
        try {
            if (key.isValid() && key.isConnectable() && channel(key).finishConnect()) {
                greet(key);
            }
            if (key.isValid() && key.isWritable() && unwritten != null) {
                write(key, unwritten);
                flush();
            }
            if (key.isValid() && key.isReadable()) {
                read(key);
            }
        } catch (IOException e) {
            lost(String.valueOf(e.getMessage()));
        }
    }

    private void connect() throws IOException {
        SocketChannel channel;
        try {
            channel = SocketChannel.open();
        } catch (IOException e) {
            throw new SimulationException(
                    "No more sockets can be opened: %s. Use fewer connections, or raise ulimit -n."
                            .formatted(e.getMessage()),
                    e);
        }
        socket = loop.register(channel, this);
        if (channel.setOption(StandardSocketOptions.TCP_NODELAY, true).connect(port.address)) {
            greet(socket);
        }
    }

    private void greet(SelectionKey key) throws IOException {
        boolean claims = token == null && !port.identity.hasTicket();
        byte authentication = claims ? 0 : (byte) SASL_CALL_ID;
        Encoder out = loop.output.clear().fields(RpcConstants.HEADER.array()).fields(new byte[] {
            RpcConstants.CURRENT_VERSION, 0, authentication
        });
        key.interestOps(SelectionKey.OP_READ);
        if (claims) {
            introduce(key, out);
        } else {
            login = new Handshake(port.identity, token);
            writeControl(key, out, SASL_CALL_ID, Handshake.OPENING);
        }
    }

    private void introduce(SelectionKey key, Encoder out) throws IOException {
        IpcConnectionContextProto.Builder context = IpcConnectionContextProto.newBuilder();
        if (token == null) {
            context.setUserInfo(UserInformationProto.newBuilder().setEffectiveUser(port.identity.nameFor(user)));
        }
        login = null;
        takesCalls = true;
        writeControl(
                key,
                out,
                RpcConstants.CONNECTION_CONTEXT_CALL_ID,
                context.setProtocol(port.protocol).build());
        loop.flushSoon(this);
    }

    private void writeControl(SelectionKey key, Encoder out, int callId, Message message) throws IOException {
        int packet = beginPacket(out, callId);
        out.delimited(message.toByteArray()).endPacket(packet);
        write(key, wrapped(out));
    }

    private void writeCalls(SelectionKey key) throws IOException {
        Encoder out = loop.output.clear();
        while (!unsent.isEmpty()) {
            Call call = unsent.remove();
            int packet = beginPacket(out, nextCallId);
            out.delimited(call.method().header).delimited(call.request()).endPacket(packet);
            inFlight.put(nextCallId, call);
            nextCallId = (nextCallId + 1) & Integer.MAX_VALUE;
        }
        write(key, wrapped(out));
    }

    /** Whole packets, inside one more if the connection is signed or encrypted. */
    private ByteBuffer wrapped(Encoder out) throws SaslException {
        ByteBuffer plain = out.view();
        if (wrapper == null) {
            return plain;
        }
        byte[] sealed = wrapper.wrap(plain.array(), plain.arrayOffset(), plain.limit());
        int packet = beginPacket(out.clear(), SASL_CALL_ID);
        int message = out.begin();
        out.number(RpcSaslProto.STATE_FIELD_NUMBER, RpcSaslProto.SaslState.WRAP_VALUE)
                .content(RpcSaslProto.TOKEN_FIELD_NUMBER, sealed)
                .end(message);
        out.endPacket(packet);
        return out.view();
    }

    private int beginPacket(Encoder out, int callId) {
        int packet = out.beginPacket();
        int header = out.begin();
        out.number(RpcRequestHeaderProto.RPCKIND_FIELD_NUMBER, RpcKindProto.RPC_PROTOCOL_BUFFER_VALUE)
                .number(RpcRequestHeaderProto.RPCOP_FIELD_NUMBER, OperationProto.RPC_FINAL_PACKET_VALUE)
                .number(
                        RpcRequestHeaderProto.CALLID_FIELD_NUMBER,
                        Integer.toUnsignedLong(CodedOutputStream.encodeZigZag32(callId)))
                .content(RpcRequestHeaderProto.CLIENTID_FIELD_NUMBER, clientId)
                .number(RpcRequestHeaderProto.RETRYCOUNT_FIELD_NUMBER, 0)
                .end(header);
        return packet;
    }

    private void write(SelectionKey key, ByteBuffer bytes) throws IOException {
        channel(key).write(bytes);
        unwritten = bytes.hasRemaining()
                ? ByteBuffer.allocate(bytes.remaining()).put(bytes).flip()
                : null;
        key.interestOps(unwritten == null ? SelectionKey.OP_READ : SelectionKey.OP_READ | SelectionKey.OP_WRITE);
    }

    private void read(SelectionKey key) throws IOException {
        ByteBuffer in = unread == null ? loop.input.clear() : unread;
        if (channel(key).read(in) < 0) {
            throw new EOFException("it closed the connection");
        }
        if (unread != null && in.hasRemaining()) {
            return;
        }
        unread = null;
        in.flip();
        while (key.isValid() && in.hasRemaining()) {
            int size = packetSize(in);
            if (size > in.remaining()) {
                unread = ByteBuffer.allocate(size).put(in);
                return;
            }
            Decoder packet = new Decoder(
                    in.array(),
                    in.arrayOffset() + in.position() + Integer.BYTES,
                    in.arrayOffset() + in.position() + size);
            in.position(in.position() + size);
            receive(key, packet);
        }
    }

    /** The bytes that the next packet takes, as far as that can be told yet. */
    private int packetSize(ByteBuffer in) {
        int length = in.remaining() < Integer.BYTES ? 0 : in.getInt(in.position());
        if (length < 0 || length > MAX_PACKET_BYTES) {
            close();
            throw new SimulationException(
                    "What answers at %s does not speak Hadoop's RPC. Check the manager's addresses.".formatted(port));
        }
        return Integer.BYTES + length;
    }

    private void receive(SelectionKey key, Decoder packet) throws IOException {
        port.reached = true;
        Decoder header = packet.delimited();
        int callId = (int) header.number(RpcResponseHeaderProto.CALLID_FIELD_NUMBER, -1);
        if (header.number(RpcResponseHeaderProto.STATUS_FIELD_NUMBER, -1) != RpcStatusProto.SUCCESS_VALUE) {
            failed(header.as(RpcResponseHeaderProto.parser()));
        } else if (login != null) {
            Optional<RpcSaslProto> answer = login.answer(packet.delimited().as(RpcSaslProto.parser()));
            if (answer.isPresent()) {
                writeControl(key, loop.output.clear(), SASL_CALL_ID, answer.get());
            } else {
                wrapper = login.wrapper();
                introduce(key, loop.output.clear());
            }
        } else if (wrapper != null && callId == SASL_CALL_ID) {
            // Hadoop's server wraps each of its packets by itself.
            byte[] sealed =
                    packet.delimited().content(RpcSaslProto.TOKEN_FIELD_NUMBER).copy();
            byte[] plain = wrapper.unwrap(sealed, 0, sealed.length);
            receive(key, new Decoder(plain, Integer.BYTES, plain.length));
        } else {
            loop.guard(() -> take(callId).reply().answered(packet.delimited()));
        }
    }

    private void failed(RpcResponseHeaderProto header) {
        List<Call> calls;
        if (header.getStatus() == RpcStatusProto.ERROR && login == null) {
            calls = List.of(take(header.getCallId()));
        } else {
            disconnect();
            calls = List.copyOf(unsent);
            unsent.clear();
        }
        for (Call call : calls) {
            Refusal refusal = new Refusal(call.method().name, header.getExceptionClassName(), header.getErrorMsg());
            if (refusal.isRetriable()) {
                port.retries++;
                loop.after(pause(), () -> send(call));
            } else {
                loop.guard(() -> call.reply().refused(refusal));
            }
        }
    }

    private Call take(int callId) {
        Call call = inFlight.remove(callId);
        if (call == null) {
            throw new SimulationException(
                    "The manager at %s answered call %d, which was not awaited.".formatted(port, callId));
        }
        return call;
    }

    private void lost(String cause) {
        if (!port.reached) {
            close();
            throw new SimulationException(
                    "No manager answers at %s: %s. Start it, or correct the address.".formatted(port, cause));
        }
        port.retries += inFlight.size();
        disconnect();
        pausing = true;
        loop.after(pause(), () -> {
            pausing = false;
            flush();
        });
    }

    /** Uneven, so that thousands of connections do not all come back in one instant. */
    private Duration pause() {
        return Duration.ofMillis(RETRY_MILLIS / 2 + loop.random().nextInt(RETRY_MILLIS));
    }

    private void disconnect() {
        unsent.addAll(inFlight.values());
        inFlight.clear();
        takesCalls = false;
        login = null;
        wrapper = null;
        unread = null;
        unwritten = null;
        if (socket != null) {
            try {
                socket.channel().close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            socket = null;
        }
    }

    private static SocketChannel channel(SelectionKey key) {
        return (SocketChannel) key.channel();
    }
}
