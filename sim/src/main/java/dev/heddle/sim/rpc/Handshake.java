package dev.heddle.sim.rpc;

import static java.util.Objects.requireNonNull;

import dev.heddle.sim.SimulationException;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto.SaslAuth;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto.SaslState;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** The client's side of one SASL exchange, in which a token or a Kerberos ticket proves who is calling. */
final class Handshake {
    static final RpcSaslProto OPENING =
            RpcSaslProto.newBuilder().setState(SaslState.NEGOTIATE).build();

    private final Identity identity;
    private final @Nullable TokenProto token;
    private @Nullable SaslClient client;

    /** With no token, it shows the swarm's ticket. */
    Handshake(Identity identity, @Nullable TokenProto token) {
        this.identity = identity;
        this.token = token;
    }

    /** The next message for the server, or nothing once it has accepted the caller. */
    Optional<RpcSaslProto> answer(RpcSaslProto message) {
        try {
            return token == null ? identity.withTicket(() -> step(message)) : step(message);
        } catch (IOException e) {
            throw new SimulationException(
                    "%s could not log in: %s. Check that hadoop.rpc.protection and the principals are the manager's."
                            .formatted(
                                    token == null ? "The swarm" : "A master",
                                    ExceptionUtils.getRootCause(e).getMessage()),
                    e);
        }
    }

    /** What signs or encrypts all that follows, if the two sides have agreed on that. */
    @Nullable
    SaslClient wrapper() {
        return client == null || "auth".equals(client.getNegotiatedProperty(Sasl.QOP)) ? null : client;
    }

    private Optional<RpcSaslProto> step(RpcSaslProto message) throws SaslException {
        if (client == null) {
            return Optional.of(initiate(message));
        }
        byte[] response = client.isComplete()
                ? null
                : client.evaluateChallenge(message.getToken().toByteArray());
        return message.getState() == SaslState.SUCCESS
                ? Optional.empty()
                : Optional.of(reply(SaslState.RESPONSE, response).build());
    }

    /** A ticket is for the service that the site's files name, whichever the server says that it is. */
    private RpcSaslProto initiate(RpcSaslProto offer) throws SaslException {
        SaslAuth way = offer.getAuthsList().stream()
                .filter(each -> each.getMethod().equals(token == null ? "KERBEROS" : "TOKEN"))
                .findFirst()
                .orElseThrow(
                        () -> new SimulationException(
                                token == null
                                        ? "The manager does not use Kerberos. Give the swarm the manager's own files."
                                        : "The port for masters takes no tokens. Check yarn.resourcemanager.scheduler.address."));
        client = Sasl.createSaslClient(
                new String[] {way.getMechanism()},
                null,
                token == null ? identity.managerService() : way.getProtocol(),
                way.getServerId(),
                identity.protection(),
                this::fillIn);
        return reply(
                        SaslState.INITIATE,
                        client.evaluateChallenge(way.getChallenge().toByteArray()))
                .addAuths(way.toBuilder().clearChallenge())
                .build();
    }

    private static RpcSaslProto.Builder reply(SaslState state, byte @Nullable [] response) {
        return RpcSaslProto.newBuilder()
                .setState(state)
                .setToken(response == null ? ByteString.EMPTY : ByteString.copyFrom(response));
    }

    private void fillIn(Callback[] callbacks) {
        TokenProto shown = requireNonNull(token, "Kerberos asks nothing");
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                name.setName(base64(shown.getIdentifier()));
            } else if (callback instanceof PasswordCallback password) {
                password.setPassword(base64(shown.getPassword()).toCharArray());
            } else if (callback instanceof RealmCallback realm) {
                realm.setText(realm.getDefaultText());
            }
        }
    }

    private static String base64(ByteString bytes) {
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
