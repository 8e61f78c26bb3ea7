package dev.heddle.manager.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.AccessToken;
import dev.heddle.manager.writer.Core;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Writer;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.Change;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.security.WebSignIn;
import dev.heddle.yarn.web.Reception;
import dev.heddle.yarn.wire.Limits;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** The access tokens in force. A secret is random and long, so one round of SHA-256 is all that its stored form needs. Any thread may call it. */
public final class AccessTokens {
    public static final Duration USUAL_LIFE = Duration.ofDays(30);

    private static final String PREFIX = Reception.ACCESS_TOKEN_PREFIX;

    private static final Duration LONGEST_LIFE = Duration.ofDays(366);
    private static final int MAX_FOR_A_USER = 100;
    private static final int MAX_IN_ALL = 100_000;
    private static final int MAX_NAME_CHARS = 100;
    private static final int ID_BYTES = 8;
    private static final int SECRET_BYTES = 32;
    private static final Pattern SECRET = Pattern.compile(PREFIX + "(\\p{XDigit}+)_\\p{XDigit}+");
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Writer writer;

    /** Only the writer changes it. */
    private final Map<String, Change.AccessToken> byId = new ConcurrentHashMap<>();

    public AccessTokens(List<Change.AccessToken> stored, Writer writer) {
        this.writer = writer;
        stored.forEach(token -> byId.put(token.id(), token));
    }

    /** Completes once the token is stored. */
    public CompletableFuture<AccessToken.Issued> issue(String user, String name, Duration life) {
        if (life.isNegative() || life.isZero() || life.compareTo(LONGEST_LIFE) > 0) {
            throw new RefusedException(
                    RefusedException.Code.OVER_LIMIT,
                    "A token lives from a second to %d days. Ask for a time in that range."
                            .formatted(LONGEST_LIFE.toDays()));
        }
        if (!WebSignIn.isName(user)) {
            throw new RefusedException(RefusedException.Code.CONFLICT, Problem.quote(user) + " is not a user's name.");
        }
        String id = random(ID_BYTES);
        String secret = PREFIX + id + "_" + random(SECRET_BYTES);
        long now = System.currentTimeMillis();
        Change.AccessToken token = new Change.AccessToken(
                id,
                user,
                Limits.whole(name, MAX_NAME_CHARS, "token's name"),
                DigestUtils.sha256Hex(secret),
                now,
                now + life.toMillis());
        return writer.submitDurably(Lane.USERS, core -> {
            byId.values().stream().filter(old -> !isLive(old)).toList().forEach(old -> drop(core, old.id()));
            if (byId.size() >= MAX_IN_ALL
                    || byId.values().stream()
                                    .filter(each -> each.user().equals(user))
                                    .count()
                            >= MAX_FOR_A_USER) {
                throw new RefusedException(
                        RefusedException.Code.OVER_LIMIT,
                        "There are too many access tokens: the limits are %d for a user and %d in all. Revoke one."
                                .formatted(MAX_FOR_A_USER, MAX_IN_ALL));
            }
            byId.put(id, token);
            core.store(token);
            return new AccessToken.Issued(view(token), secret);
        });
    }

    /** It is refused from now on, even while the store is failing. */
    public CompletableFuture<AccessToken> revoke(AccessToken token) {
        return writer.submitUrgently(Lane.OPERATORS, core -> {
            drop(core, token.id());
            return token;
        });
    }

    /** Oldest first. */
    public Stream<AccessToken> live() {
        return byId.values().stream()
                .filter(AccessTokens::isLive)
                .map(AccessTokens::view)
                .sorted(Comparator.comparingLong(AccessToken::createdAtMillis).thenComparing(AccessToken::id));
    }

    public Optional<AccessToken> withId(String id) {
        return Optional.ofNullable(byId.get(id)).filter(AccessTokens::isLive).map(AccessTokens::view);
    }

    Optional<AccessToken> withSecret(String secret) {
        return Optional.of(SECRET.matcher(secret))
                .filter(Matcher::matches)
                .map(parts -> byId.get(parts.group(1)))
                .filter(token -> isLive(token)
                        && MessageDigest.isEqual(
                                token.sha256().getBytes(UTF_8),
                                DigestUtils.sha256Hex(secret).getBytes(UTF_8)))
                .map(AccessTokens::view);
    }

    private void drop(Core core, String id) {
        byId.remove(id);
        core.store(new Change.RevokeAccessToken(id));
    }

    private static boolean isLive(Change.AccessToken token) {
        return token.expiresMillis() > System.currentTimeMillis();
    }

    private static AccessToken view(Change.AccessToken token) {
        return new AccessToken(token.id(), token.user(), token.name(), token.createdMillis(), token.expiresMillis());
    }

    private static String random(int bytes) {
        byte[] random = new byte[bytes];
        RANDOM.nextBytes(random);
        return HexFormat.of().formatHex(random);
    }
}
