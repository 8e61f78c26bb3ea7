package dev.heddle.yarn.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.HadoopKerberosName;
import org.jspecify.annotations.Nullable;

/** Finds out who sent an HTTP request, in the ways that the daemons share. Any thread may call it. */
public final class WebSignIn {
    public static final String TYPE = "hadoop.http.authentication.type";
    public static final String TRUST_USER_NAME = "heddle.http.trust-user-name";

    private static final String HADOOP = "hadoop.http.authentication.";
    private static final Pattern USER_NAME = Pattern.compile("[^\\p{Cc},]{1,256}");

    /** How a caller's name is known. */
    public enum Proof {
        /** It is not: the name is the one that access lists know anonymous callers by. */
        NONE,
        /** The caller said so, and the site believes that. */
        CLAIM,
        KERBEROS,
        /** By the cookie of an earlier Kerberos sign-in. */
        COOKIE,
        PROXY
    }

    /**
     * The site's settings.
     *
     * @param anonymousReads whether a caller that has not signed in may read at all
     * @param anonymousUser the name that access lists know such a caller by
     */
    public record Config(
            Optional<Spnego.Config> spnego,
            Optional<TrustedProxy> proxy,
            boolean trustsUserName,
            boolean anonymousReads,
            String anonymousUser,
            Duration sessionLife,
            boolean encrypted) {
        /**
         * Opens no socket.
         *
         * @param daemon {@code yarn.resourcemanager.} or {@code yarn.nodemanager.}
         */
        public static Config read(Settings site, String daemon) {
            Setting<String> type = site.text(TYPE, "simple").map(text -> text.toLowerCase(Locale.ROOT));
            if (!Set.of("simple", "kerberos").contains(type.value())) {
                throw type.invalid(
                        "Heddle cannot load this handler, and will not run open instead. Write kerberos, or sign people in at a proxy and set %s."
                                .formatted(TrustedProxy.ADDRESSES));
            }
            Optional<Spnego.Config> spnego = type.value().equals("kerberos")
                    ? Optional.of(new Spnego.Config(
                            either(site, HADOOP + "kerberos.principal", daemon + "webapp.spnego-principal"),
                            either(site, HADOOP + "kerberos.keytab", daemon + "webapp.spnego-keytab-file")))
                    : Optional.empty();
            Optional<TrustedProxy> proxy = TrustedProxy.read(site);
            Setting<Boolean> trustsUserName = site.flag(TRUST_USER_NAME, false);
            if (trustsUserName.value() && (spnego.isPresent() || proxy.isPresent())) {
                throw trustsUserName.invalid("anyone could then go round the site's sign-in. Remove this key.");
            }
            return new Config(
                    spnego,
                    proxy,
                    trustsUserName.value(),
                    site.flag(HADOOP + "simple.anonymous.allowed", true).value() && spnego.isEmpty() && proxy.isEmpty(),
                    site.text("hadoop.http.staticuser.user", "dr.who").value(),
                    site.seconds(HADOOP + "token.validity", 36_000)
                            .atLeast(1)
                            .atMost(Duration.ofDays(366).toSeconds())
                            .value(),
                    Tls.isOn(site));
        }

        private static Setting<String> either(Settings site, String key, String alternative) {
            site.honour(key, alternative);
            return site.text(site.isSet(key) || !site.isSet(alternative) ? key : alternative, "");
        }
    }

    /**
     * What is needed of a request.
     *
     * @param address the IP address at the other end of its connection
     */
    public record Request(
            Function<String, @Nullable String> header, Function<String, @Nullable String> parameter, String address) {}

    /**
     * Who sent it.
     *
     * @param actor the proxy user that speaks for the user, if one does
     * @param from the caller's address, as the trusted proxy gives it if there is one
     * @param replyHeaders to be added to the reply
     */
    public record Caller(
            String user, Proof proof, @Nullable String actor, String from, Map<String, String> replyHeaders) {}

    /** The caller has signed in, and may not act for the user that it has named. */
    public static final class NotAProxy extends AccessControlException {
        private static final long serialVersionUID = 1;

        private final transient Audit.Who who;

        NotAProxy(Audit.Who who, String message) {
            super(message);
            this.who = who;
        }

        public Audit.Who who() {
            return who;
        }
    }

    private final Config config;
    private final Optional<Spnego> spnego;
    private final Optional<String> proxySecret;
    private final Cookies cookies;

    /**
     * Reads the keytab and the proxy's secret. Hadoop's name rules and proxy users must have been configured.
     *
     * @param host stands for {@code _HOST} in the principal
     * @throws ConfigException if either cannot be used
     */
    public WebSignIn(Config config, String host) {
        this.config = config;
        this.spnego = config.spnego().map(keys -> new Spnego(keys, host));
        this.proxySecret = config.proxy().flatMap(TrustedProxy::readSecret);
        this.cookies = new Cookies("hadoop.auth", config.sessionLife(), config.encrypted());
    }

    /** The {@code WWW-Authenticate} header of a reply with status 401. */
    public String challenge() {
        return spnego.isPresent() ? Spnego.SCHEME : "Bearer";
    }

    /** Whether an anonymous caller may read, {@link Config#anonymousReads}, is left to the daemon. Throws for a credential that is wrong. */
    public Caller identify(Request request) throws AccessControlException {
        Caller caller = signIn(request);
        String other = request.parameter().apply("doAs");
        if (other == null || other.equals(caller.user()) || caller.proof() == Proof.NONE) {
            return caller;
        }
        try {
            Identities.requireProxy(caller.user(), checked(other), caller.from());
        } catch (AccessControlException e) {
            throw new NotAProxy(Audit.Who.of(caller), String.valueOf(e.getMessage()));
        }
        return new Caller(other, caller.proof(), caller.user(), caller.from(), caller.replyHeaders());
    }

    private Caller signIn(Request request) throws AccessControlException {
        String address = request.address();
        String proxied = config.proxy()
                .map(TrustedProxy::userHeader)
                .map(request.header())
                .orElse(null);
        if (proxied != null) {
            return throughProxy(proxied, request);
        }
        String authorization = Objects.toString(request.header().apply("Authorization"), "");
        if (spnego.isPresent() && authorization.regionMatches(true, 0, Spnego.SCHEME, 0, Spnego.SCHEME.length())) {
            Spnego.Accepted accepted = spnego.get().accept(authorization);
            String user = shortName(accepted.principal());
            Map<String, String> headers = new HashMap<>();
            headers.put(
                    "Set-Cookie", cookies.start(new Cookies.Session(user, accepted.principal(), "kerberos"), address));
            accepted.reply().ifPresent(reply -> headers.put("WWW-Authenticate", reply));
            return new Caller(user, Proof.KERBEROS, null, address, headers);
        }
        String claimed = config.trustsUserName() ? request.parameter().apply("user.name") : null;
        if (claimed != null) {
            // Hadoop's client gives its name once, and expects to be known by the cookie from then on.
            String cookie = cookies.start(new Cookies.Session(checked(claimed), claimed, "simple"), address);
            return new Caller(claimed, Proof.CLAIM, null, address, Map.of("Set-Cookie", cookie));
        }
        return cookies.read(request.header().apply("Cookie"), address)
                .map(session -> new Caller(
                        session.user(), spnego.isPresent() ? Proof.COOKIE : Proof.CLAIM, null, address, Map.of()))
                .orElseGet(() -> new Caller(
                        config.anonymousUser(),
                        config.trustsUserName() && config.anonymousReads() ? Proof.CLAIM : Proof.NONE,
                        null,
                        address,
                        Map.of()));
    }

    private Caller throughProxy(String user, Request request) throws AccessControlException {
        TrustedProxy proxy = config.proxy().orElseThrow();
        byte[] secret = Objects.toString(request.header().apply(TrustedProxy.SECRET_HEADER), "")
                .getBytes(UTF_8);
        if (!proxy.addresses().includes(request.address())
                || !proxySecret
                        .map(own -> MessageDigest.isEqual(own.getBytes(UTF_8), secret))
                        .orElse(true)) {
            throw new AccessControlException(
                    "%s counts only from the site's proxy, which %s is not, or whose secret is missing. Go through the proxy."
                            .formatted(proxy.userHeader(), request.address()));
        }
        // The proxy appends to this header, so only the last entry is its own word.
        String last = Objects.toString(request.header().apply("X-Forwarded-For"), "")
                .replaceFirst("(?s)^.*,", "")
                .strip();
        return new Caller(
                checked(user), Proof.PROXY, null, TrustedProxy.isAddress(last) ? last : request.address(), Map.of());
    }

    private static String shortName(String principal) throws AccessControlException {
        try {
            return new HadoopKerberosName(principal).getShortName();
        } catch (IOException e) {
            throw new AccessControlException(
                    "No rule in hadoop.security.auth_to_local gives %s a user name. Add one.".formatted(principal));
        }
    }

    public static boolean isName(String user) {
        return USER_NAME.matcher(user).matches() && user.equals(user.strip());
    }

    private static String checked(String user) throws AccessControlException {
        if (!isName(user)) {
            throw new AccessControlException("%s is not a user's name.".formatted(Problem.quote(user)));
        }
        return user;
    }
}
