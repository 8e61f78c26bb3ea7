package dev.heddle.manager.tokens;

import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.YARNDelegationTokenIdentifierProto;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;

/**
 * The tokens that stand in for a user's Kerberos ticket at this manager. Only the writer changes them, so memory and the
 * store change in one order; any thread checks them.
 *
 * <p>A password is random, and not a signature as in stock. Each token must be stored anyway, to be renewed and cancelled,
 * so a signing key would only be one more secret to roll.
 */
public final class DelegationTokens extends SecretManager<RMDelegationTokenIdentifier> {
    static final String KIND = RMDelegationTokenIdentifier.KIND_NAME.toString();

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int PASSWORD_BYTES = 32;
    private static final int SWEPT_AT_ONCE = 1_000;

    private record Issued(YARNDelegationTokenIdentifierProto identifier, ByteString password, long expiresMillis) {
        int sequence() {
            return identifier.getSequenceNumber();
        }

        Change.DelegationToken stored() {
            return new Change.DelegationToken(
                    sequence(),
                    identifier.toByteString().asReadOnlyByteBuffer(),
                    password.asReadOnlyByteBuffer(),
                    expiresMillis);
        }
    }

    private final TokenConfig config;
    private final Writer writer;
    private final Map<Integer, Issued> bySequence = new ConcurrentHashMap<>();
    private final Map<String, Integer> countByOwner = new HashMap<>();
    private int lastSequence;

    public DelegationTokens(TokenConfig config, Writer writer, List<Change.DelegationToken> stored) {
        this.config = config;
        this.writer = writer;
        for (Change.DelegationToken token : stored) {
            add(new Issued(
                    parse(ByteString.copyFrom(token.identifier().duplicate())),
                    ByteString.copyFrom(token.password().duplicate()),
                    token.expiresMillis()));
            lastSequence = Math.max(lastSequence, token.sequence());
        }
    }

    /** Its service is empty, for the client to fill with the managers' addresses. */
    CompletableFuture<TokenProto> issue(UserGroupInformation owner, String renewer) {
        UserGroupInformation actor = owner.getRealUser();
        Text ownerName = new Text(Limits.whole(owner.getUserName(), Limits.NAME_CHARS, "user name"));
        Text actorName =
                new Text(actor == null ? "" : Limits.whole(actor.getUserName(), Limits.NAME_CHARS, "user name"));
        RMDelegationTokenIdentifier identifier =
                new RMDelegationTokenIdentifier(ownerName, new Text(shortName(renewer)), actorName);
        byte[] password = new byte[PASSWORD_BYTES];
        RANDOM.nextBytes(password);
        return writer.submitDurably(Lane.USERS, core -> {
            requireRoom(
                    config.maxTokensOfUser(),
                    countByOwner.getOrDefault(ownerName.toString(), 0),
                    "User " + Problem.quote(ownerName.toString()));
            requireRoom(config.maxTokens(), bySequence.size(), "The manager");
            do {
                lastSequence = (lastSequence + 1) & Integer.MAX_VALUE;
            } while (bySequence.containsKey(lastSequence));
            long now = System.currentTimeMillis();
            identifier.setSequenceNumber(lastSequence);
            identifier.setIssueDate(now);
            identifier.setMaxDate(now + config.maxLifetime().toMillis());
            Issued token =
                    new Issued(identifier.getProto(), ByteString.copyFrom(password), nextExpiry(identifier.getProto()));
            add(token);
            core.store(token.stored());
            return TokenProto.newBuilder()
                    .setIdentifier(token.identifier().toByteString())
                    .setPassword(token.password())
                    .setKind(KIND)
                    .setService("")
                    .build();
        });
    }

    /**
     * Gives the new expiry.
     *
     * @param isRenewer says whether the caller goes by the name that the token gives its renewer
     */
    CompletableFuture<Long> renew(TokenProto presented, Predicate<String> isRenewer) {
        YARNDelegationTokenIdentifierProto identifier = parse(presented.getIdentifier());
        return writer.submitDurably(Lane.USERS, core -> {
            Issued token = require(identifier, presented.getPassword());
            if (identifier.getRenewer().isEmpty() || !isRenewer.test(identifier.getRenewer())) {
                throw denied("Only its renewer may renew %s, and that is %s. Ask for a token with another renewer."
                        .formatted(
                                describe(identifier),
                                identifier.getRenewer().isEmpty() ? "nobody" : Problem.quote(identifier.getRenewer())));
            }
            Issued renewed = new Issued(token.identifier(), token.password(), nextExpiry(identifier));
            bySequence.put(renewed.sequence(), renewed);
            core.store(renewed.stored());
            return renewed.expiresMillis();
        });
    }

    /** The token is refused from then on, even while the store is failing. */
    CompletableFuture<?> cancel(TokenProto presented, Predicate<YARNDelegationTokenIdentifierProto> mayCancel) {
        YARNDelegationTokenIdentifierProto identifier = parse(presented.getIdentifier());
        return writer.submitUrgently(Lane.USERS, core -> {
            Issued token = require(identifier, presented.getPassword());
            if (!mayCancel.test(identifier)) {
                throw denied("Only its owner or its renewer may cancel %s.".formatted(describe(identifier)));
            }
            remove(core, token);
            return token;
        });
    }

    /** A chore: deletes those that have expired, which are refused already. */
    public void sweep() {
        long now = System.currentTimeMillis();
        List<Issued> expired = bySequence.values().stream()
                .filter(token -> token.expiresMillis() < now)
                .limit(SWEPT_AT_ONCE)
                .toList();
        if (!expired.isEmpty()) {
            Writer.await(writer.submit(Lane.OWN, core -> {
                expired.forEach(token -> remove(core, token));
                return expired;
            }));
        }
    }

    /** Hadoop checks a token when a connection opens, and that may stay open for long after the token's end. */
    public void requireCurrent(UserGroupInformation caller) throws InvalidToken {
        for (TokenIdentifier identifier : caller.getTokenIdentifiers()) {
            if (identifier instanceof RMDelegationTokenIdentifier token) {
                retrievePassword(token);
            }
        }
    }

    @Override
    public byte[] retrievePassword(RMDelegationTokenIdentifier identifier) throws InvalidToken {
        YARNDelegationTokenIdentifierProto presented = identifier.getProto();
        return valid(presented)
                .orElseThrow(() -> new InvalidToken(invalid(presented)))
                .password()
                .toByteArray();
    }

    @Override
    protected byte[] createPassword(RMDelegationTokenIdentifier identifier) {
        throw new UnsupportedOperationException("a token is stored before it is given out");
    }

    @Override
    public RMDelegationTokenIdentifier createIdentifier() {
        return new RMDelegationTokenIdentifier();
    }

    private Optional<Issued> valid(YARNDelegationTokenIdentifierProto identifier) {
        return Optional.ofNullable(bySequence.get(identifier.getSequenceNumber()))
                .filter(token ->
                        token.identifier().equals(identifier) && System.currentTimeMillis() <= token.expiresMillis());
    }

    private Issued require(YARNDelegationTokenIdentifierProto identifier, ByteString password) {
        return valid(identifier)
                .filter(token -> MessageDigest.isEqual(token.password().toByteArray(), password.toByteArray()))
                .orElseThrow(() -> denied(invalid(identifier)));
    }

    private long nextExpiry(YARNDelegationTokenIdentifierProto identifier) {
        return Math.min(
                identifier.getMaxDate(),
                System.currentTimeMillis() + config.renewInterval().toMillis());
    }

    private void add(Issued token) {
        bySequence.put(token.sequence(), token);
        countByOwner.merge(token.identifier().getOwner(), 1, Integer::sum);
    }

    private void remove(Core core, Issued token) {
        if (bySequence.remove(token.sequence(), token)) {
            countByOwner.computeIfPresent(
                    token.identifier().getOwner(), (owner, count) -> count == 1 ? null : count - 1);
            core.store(new Change.CancelDelegationToken(token.sequence()));
        }
    }

    private static void requireRoom(Setting<Integer> limit, int held, String holder) {
        if (held >= limit.value()) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "%s has %d delegation tokens, which is the limit. Cancel those that are done with, or raise %s."
                            .formatted(holder, held, limit.key()));
        }
    }

    private static String shortName(String renewer) {
        try {
            return new HadoopKerberosName(Limits.whole(renewer, Limits.NAME_CHARS, "renewer's name")).getShortName();
        } catch (IOException | IllegalArgumentException e) {
            throw new RefusedException(
                    RefusedException.Code.CONFLICT,
                    "The renewer %s is no user's name, and no principal that hadoop.security.auth_to_local maps to one."
                            .formatted(Problem.quote(renewer)));
        }
    }

    private static YARNDelegationTokenIdentifierProto parse(ByteString identifier) {
        try {
            return YARNDelegationTokenIdentifierProto.parseFrom(identifier);
        } catch (InvalidProtocolBufferException e) {
            throw denied("This is not one of the manager's delegation tokens. Check the token's kind.");
        }
    }

    private static String invalid(YARNDelegationTokenIdentifierProto identifier) {
        return "This manager does not accept %s: it has expired, was cancelled, or was never issued here. Ask for a new one."
                .formatted(describe(identifier));
    }

    private static String describe(YARNDelegationTokenIdentifierProto identifier) {
        return "delegation token %d of %s"
                .formatted(identifier.getSequenceNumber(), Problem.quote(identifier.getOwner()));
    }

    private static RefusedException denied(String message) {
        return new RefusedException(RefusedException.Code.DENIED, message);
    }
}
