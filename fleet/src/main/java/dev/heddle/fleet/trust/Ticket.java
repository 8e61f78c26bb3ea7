package dev.heddle.fleet.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.repository.Document;
import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that a machine is given: its target, the way to the repository, and the means to check orders and to sign its reports.
 * The hosts of one target share it, so nobody need know of a host before it reports.
 *
 * @param settings the fleet's values that a host needs before it has a package
 */
public record Ticket(Target target, String publicKey, String secret, Map<String, String> settings) {
    public Ticket {
        Stream.of(target, publicKey, secret).forEach(Objects::requireNonNull);
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }

    public static Ticket read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return Document.read(
                    new String(in.readNBytes(Repository.MAX_RECORD_BYTES), UTF_8), Ticket.class, file.toString());
        }
    }

    public Values values() {
        SortedMap<String, Value> values = new TreeMap<>();
        settings.forEach((key, text) -> values.put(key, new Value(text, "the ticket", 0)));
        return new Values(values);
    }

    /** Reads what an operator signed. */
    public <T extends Record> T openSigned(String key, String sealed, Class<T> type) {
        return Seal.openSigned(key, sealed, type, publicKey);
    }

    public String sealReport(String key, Record report) {
        return Seal.close(key, report, message -> Seal.mac(secret, message));
    }

    public <T extends Record> T openReport(String key, String sealed, Class<T> type) {
        return Seal.open(
                key, sealed, type, (message, proof) -> MessageDigest.isEqual(proof, Seal.mac(secret, message)));
    }

    @Override
    public String toString() {
        return "Ticket[" + target + "]";
    }
}
