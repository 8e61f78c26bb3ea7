package dev.heddle.manager.tokens;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.wire.Limits;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;

/** Renews, cancels and fetches tokens at the services that issue them. No method waits. */
final class Issuers {
    /** A token may name any server, and Hadoop's client sets aside as much as a reply announces. */
    private static final int MAX_REPLY_BYTES = 4 << 20;

    private final TokenConfig config;
    private final Configuration hadoop;
    private final CallQueue calls;
    private final DelegationTokens own;

    Issuers(TokenConfig config, Configuration hadoop, CallQueue calls, DelegationTokens own) {
        this.config = config;
        this.hadoop = hadoop;
        this.calls = calls;
        this.own = own;
        hadoop.setInt(CommonConfigurationKeys.IPC_MAXIMUM_RESPONSE_LENGTH, MAX_REPLY_BYTES);
    }

    /** Gives the new expiry. The deadline is that of {@link CallQueue#call}. */
    CompletableFuture<Long> renew(KeptToken kept, OptionalLong deadline) {
        return kept.isOfKind(DelegationTokens.KIND)
                ? completedFuture(kept.onWire()).thenCompose(token -> own.renew(token, renewer -> true))
                : calls.call(
                        kept.service(),
                        kept.user(),
                        deadline,
                        () -> kept.token().renew(settings(kept)));
    }

    CompletableFuture<?> cancel(KeptToken kept) {
        return kept.isOfKind(DelegationTokens.KIND)
                ? completedFuture(kept.onWire()).thenCompose(token -> own.cancel(token, identifier -> true))
                : calls.call(kept.service(), kept.user(), OptionalLong.empty(), () -> {
                    kept.token().cancel(settings(kept));
                    return kept;
                });
    }

    /** As the user's proxy, asks the default file system for tokens that the manager can renew. */
    CompletableFuture<Credentials> fetch(String user, OptionalLong deadline) {
        return calls.call(defaultFileSystem(), user, deadline, () -> {
            UserGroupInformation manager = UserGroupInformation.getLoginUser();
            return UserGroupInformation.createProxyUser(user, manager).doAs((PrivilegedExceptionAction<Credentials>)
                    () -> {
                        Credentials fresh = new Credentials();
                        try (FileSystem files = FileSystem.newInstance(hadoop)) {
                            files.addDelegationTokens(manager.getUserName(), fresh);
                        }
                        return fresh;
                    });
        });
    }

    String defaultFileSystem() {
        return hadoop.get(FileSystem.FS_DEFAULT_NAME_KEY, FileSystem.DEFAULT_FS);
    }

    /** Whether the issuer has said that the token is no good, so that there is no use in asking again. */
    static boolean isFinal(Throwable failure) {
        return ExceptionUtils.getThrowableList(failure).stream()
                .anyMatch(cause -> cause instanceof InvalidToken
                        || (cause instanceof RemoteException remote
                                && InvalidToken.class.getName().equals(remote.getClassName()))
                        || (cause instanceof RefusedException refusal
                                && refusal.code() == RefusedException.Code.DENIED));
    }

    /** One line for a log or a refusal. Services that are called over HTTP quote the URL, and that holds the token. */
    String explain(Throwable wrapped, List<KeptToken> secret) {
        Throwable failure = Refusals.unwrap(wrapped);
        if (failure instanceof TimeoutException) {
            return "no answer came within %d ms".formatted(config.patience().toMillis());
        }
        String said = Objects.toString(failure.getMessage(), failure.toString());
        for (KeptToken kept : secret) {
            said = said.replace(kept.encoded(), "...");
        }
        return StringUtils.abbreviate(
                said.lines().findFirst().orElse("").replaceAll("\\p{Cc}", " "), Limits.NAME_CHARS);
    }

    private Configuration settings(KeptToken kept) {
        if (kept.settings().isEmpty()) {
            return hadoop;
        }
        Configuration layered = new Configuration(hadoop);
        kept.settings().forEach(layered::set);
        return layered;
    }
}
