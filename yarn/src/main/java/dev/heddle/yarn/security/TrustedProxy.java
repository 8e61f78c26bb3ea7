package dev.heddle.yarn.security;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.config.TextFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.util.MachineList;
import org.apache.http.conn.util.InetAddressUtils;

/**
 * A reverse proxy that signs people in, and names them in a header.
 *
 * @param secretFile holds what the proxy must send too, where users can run programs at its address
 */
public record TrustedProxy(MachineList addresses, String userHeader, Setting<Optional<String>> secretFile) {
    public static final String ADDRESSES = "heddle.http.trusted-proxy.addresses";
    static final String SECRET_HEADER = "X-Heddle-Proxy-Secret";

    private static final int LEAST_SECRET_CHARS = 16;

    /** Names are refused, so that trust never rests on DNS. */
    static Optional<TrustedProxy> read(Settings site) {
        Setting<List<String>> addresses = site.list(ADDRESSES);
        Setting<String> header = site.text("heddle.http.trusted-proxy.user-header", "X-Forwarded-User");
        Setting<Optional<String>> secretFile = site.optionalText("heddle.http.trusted-proxy.secret-file");
        if (addresses.value().isEmpty()) {
            return Optional.empty();
        }
        if (!header.value().matches("[\\w-]+")) {
            throw header.invalid("this is no header's name. Write one such as X-Forwarded-User.");
        }
        if (!addresses.value().stream()
                .allMatch(each -> each.matches("[\\d.]+/([1-9]|[12]\\d|3[0-2])|[^/]+")
                        && isAddress(each.replaceFirst("/.*", "")))) {
            throw addresses.invalid("list the proxy's IP addresses, or IPv4 ranges such as 10.1.2.0/24.");
        }
        return Optional.of(new TrustedProxy(new MachineList(addresses.value()), header.value(), secretFile));
    }

    Optional<String> readSecret() {
        return secretFile
                .value()
                .map(file -> TextFile.read(Path.of(file))
                        .map(String::strip)
                        .filter(secret -> secret.length() >= LEAST_SECRET_CHARS)
                        .orElseThrow(() -> secretFile.invalid(
                                "this file is missing or too short. Put a random secret of %d characters or more in it."
                                        .formatted(LEAST_SECRET_CHARS))));
    }

    static boolean isAddress(String text) {
        return InetAddressUtils.isIPv4Address(text) || InetAddressUtils.isIPv6Address(text);
    }
}
