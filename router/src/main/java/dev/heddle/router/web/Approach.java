package dev.heddle.router.web;

import dev.heddle.api.ApiClient;
import dev.heddle.api.ApiException;
import dev.heddle.api.Line;
import dev.heddle.api.Management;
import dev.heddle.api.relay.RelayClient;
import dev.heddle.router.members.Member;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.security.WebSignIn;
import dev.heddle.yarn.web.Reception;
import dev.heddle.yarn.web.WebAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * How one member is reached for an HTTP caller, who gets no more than at that member's own web port. An anonymous caller stays
 * anonymous, and a name that is only claimed stays a claim. Only for a proven name does the router show credentials of its own. Any thread may call it.
 */
final class Approach {
    /** Twice the web port's threads, since a call may outlast its request. */
    private static final int MAX_CALLS = 128;

    /** A site may swap a member's manager for the other maker's. */
    private static final Duration MAKER_LIFE = Duration.ofSeconds(10);

    private record Maker(boolean isHeddle, Instant until) {}

    private final Member member;
    private final Path tokenFile;
    private final Executor threads;
    private @Nullable Line line;
    private volatile Maker maker = new Maker(true, Instant.MIN);

    Approach(Member member, Path tokenFile) {
        this.member = member;
        this.tokenFile = tokenFile;
        this.threads = new ThreadPoolExecutor(
                0,
                MAX_CALLS,
                30,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                BasicThreadFactory.builder()
                        .namingPattern("router-" + member.name() + "-web-%d")
                        .daemon(true)
                        .build());
    }

    String name() {
        return member.name();
    }

    /** There are none while it is not asked, so they need no closing. */
    Executor threads() {
        return threads;
    }

    /** May wait for the member. */
    Management as(Audit.Who caller) {
        try {
            Line web = line();
            if (!isHeddle(web)) {
                requireLetIn(caller);
                return new StockCluster(member, caller);
            } else if (Reception.isAnonymous(caller)) {
                return RelayClient.anonymous(web);
            }
            return isClaim(caller)
                    ? RelayClient.claiming(web, caller.user())
                    : RelayClient.speakingFor(web, caller.user());
        } catch (ConfigException e) {
            throw new ApiException(ApiException.Code.UNAVAILABLE, String.valueOf(e.getMessage()));
        }
    }

    private static boolean isClaim(Audit.Who caller) {
        return caller.proof().equals("claim");
    }

    /** Stock is called on its port for clients, which knows nothing of what its web port demands. */
    private void requireLetIn(Audit.Who caller) {
        Settings site = member.settings();
        boolean wantsProof = !site.text(WebSignIn.TYPE, "simple").value().equalsIgnoreCase("simple")
                || UserGroupInformation.isSecurityEnabled();
        if (Reception.isAnonymous(caller)
                ? wantsProof
                        || !site.flag("hadoop.http.authentication.simple.anonymous.allowed", true)
                                .value()
                : wantsProof && isClaim(caller)) {
            throw new ApiException(
                    ApiException.Code.UNAUTHORIZED,
                    "This cluster is only for users who have signed in, and proved who they are.");
        }
    }

    /** Heddle answers this in its own words, even if it refuses. */
    private boolean isHeddle(Line web) {
        if (Instant.now().isAfter(maker.until())) {
            boolean isHeddle = true;
            try {
                var unused = RelayClient.anonymous(web).queuesVersion();
            } catch (ApiException e) {
                if (e.code() == ApiException.Code.UNAVAILABLE) {
                    throw e;
                }
                // A manager that is older than the relay has a page for this, as stock has.
                // Both speak the client protocol.
                isHeddle = !Line.isNotHeddle(e);
            }
            maker = new Maker(isHeddle, Instant.now().plus(MAKER_LIFE));
        }
        return maker.isHeddle();
    }

    private synchronized Line line() {
        if (line == null) {
            Settings site = member.settings();
            line = new Line(WebAddress.ofManagers(site).stream()
                    .map(address ->
                            new ApiClient.Manager(address.console(), credentials(site, address), Tls.client(site)))
                    .toList());
        }
        return line;
    }

    private List<ApiClient.Credential> credentials(Settings site, WebAddress address) {
        if (WebAddress.takesTickets(site)) {
            return List.of(address.ticket(), this::accessToken);
        }
        Path data = site.dataDir(address.dataFolder());
        return List.of(this::accessToken, ApiClient.Credential.operatorOf(() -> data));
    }

    /** Read each time, so that it can be replaced while the router runs. */
    private Optional<String> accessToken() throws IOException {
        if (Files.notExists(tokenFile)) {
            return Optional.empty();
        }
        String token = Files.readString(tokenFile).strip();
        if (!token.matches("\\w+")) {
            throw new IOException(tokenFile + " does not hold a token. Write there what heddle token create printed.");
        }
        return Optional.of("Bearer " + token);
    }
}
