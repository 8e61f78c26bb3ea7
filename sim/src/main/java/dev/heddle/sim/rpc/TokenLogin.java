package dev.heddle.sim.rpc;

import dev.heddle.sim.SimulationException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.RealmCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto.SaslAuth;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto.SaslState;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** The client's side of one SASL exchange, in which a token proves who is calling. */
final class TokenLogin {
    static final RpcSaslProto OPENING =
            RpcSaslProto.newBuilder().setState(SaslState.NEGOTIATE).build();

    private final TokenProto token;
    private @Nullable SaslClient client;

    TokenLogin(TokenProto token) {
        this.token = token;
    }

    /** The next message for the server, or nothing once it has accepted the token. */
    Optional<RpcSaslProto> answer(RpcSaslProto message) {
        try {
            if (client == null) {
                return Optional.of(initiate(message));
            }
            byte[] response = client.evaluateChallenge(message.getToken().toByteArray());
            return message.getState() == SaslState.SUCCESS
                    ? Optional.empty()
                    : Optional.of(reply(SaslState.RESPONSE, response).build());
        } catch (SaslException e) {
            throw new SimulationException(
                    "A master could not log in: %s. The swarm needs hadoop.rpc.protection=authentication."
                            .formatted(e.getMessage()),
                    e);
        }
    }

    private RpcSaslProto initiate(RpcSaslProto offer) throws SaslException {
        SaslAuth way = offer.getAuthsList().stream()
                .filter(each -> each.getMethod().equals("TOKEN"))
                .findFirst()
                .orElseThrow(() -> new SimulationException(
                        "The port for masters takes no tokens. Check yarn.resourcemanager.scheduler.address."));
        client = Sasl.createSaslClient(
                new String[] {way.getMechanism()}, null, way.getProtocol(), way.getServerId(), Map.of(), this::fillIn);
        return reply(
                        SaslState.INITIATE,
                        client.evaluateChallenge(way.getChallenge().toByteArray()))
                .addAuths(way.toBuilder().clearChallenge())
                .build();
    }

    private static RpcSaslProto.Builder reply(SaslState state, byte[] response) {
        return RpcSaslProto.newBuilder().setState(state).setToken(ByteString.copyFrom(response));
    }

    private void fillIn(Callback[] callbacks) {
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                name.setName(base64(token.getIdentifier()));
            } else if (callback instanceof PasswordCallback password) {
                password.setPassword(base64(token.getPassword()).toCharArray());
            } else if (callback instanceof RealmCallback realm) {
                realm.setText(realm.getDefaultText());
            }
        }
    }

    private static String base64(ByteString bytes) {
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
