package dev.heddle.yarn.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Signs and checks the cookies that spare a caller from signing in at each request. They have the form that Hadoop's clients parse.
 *
 * <p>A browser sends a cookie to every port of a host, and so to users' servers there. Hence each is good only at this process, and only
 * from the address that it was given to.
 */
public final class Cookies {
    private static final Pattern SIGNED =
            Pattern.compile("(u=([^&]+)&p=([^&]+)&t=([^&]+)&e=(\\d{1,18}))&s=(\\p{XDigit}+)");

    /**
     * What a cookie says.
     *
     * @param credential what the user had shown: a principal, say
     * @param kind of that credential
     */
    public record Session(String user, String credential, String kind) {}

    private final byte[] key = new byte[32];
    private final String name;
    private final Duration life;
    private final boolean encrypted;

    public Cookies(String name, Duration life, boolean encrypted) {
        this.name = name;
        this.life = life;
        this.encrypted = encrypted;
        new SecureRandom().nextBytes(key);
    }

    /** The {@code Set-Cookie} header that starts the session. */
    public String start(Session session, String address) {
        String fields = "u=%s&p=%s&t=%s&e=%d"
                .formatted(
                        URLEncoder.encode(session.user(), UTF_8),
                        URLEncoder.encode(session.credential(), UTF_8),
                        session.kind(),
                        System.currentTimeMillis() + life.toMillis());
        return header('"' + fields + "&s=" + signature(fields, address) + '"');
    }

    /** The {@code Set-Cookie} header that takes the cookie away. */
    public String end() {
        return header("; Max-Age=0");
    }

    /** The session in a {@code Cookie} header. One that is altered, expired or another server's counts as none. */
    public Optional<Session> read(@Nullable String header, String address) {
        return Stream.of(Objects.toString(header, "").split(";", -1))
                .map(String::strip)
                .filter(cookie -> cookie.startsWith(name + "="))
                .map(cookie -> SIGNED.matcher(StringUtils.strip(cookie.substring(name.length() + 1), "\"")))
                .filter(parts -> parts.matches()
                        && MessageDigest.isEqual(
                                signature(parts.group(1), address).getBytes(UTF_8),
                                parts.group(6).getBytes(UTF_8))
                        && Long.parseLong(parts.group(5)) > System.currentTimeMillis())
                .map(parts -> new Session(
                        URLDecoder.decode(parts.group(2), UTF_8),
                        URLDecoder.decode(parts.group(3), UTF_8),
                        parts.group(4)))
                .findFirst();
    }

    private String header(String value) {
        return name + "=" + value + "; Path=/; HttpOnly; SameSite=Lax" + (encrypted ? "; Secure" : "");
    }

    private String signature(String fields, String address) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmacHex(fields + "\n" + address);
    }
}
