package dev.heddle.fleet.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.repository.Repository;
import dev.heddle.fleet.repository.WholeFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A repository under a prefix of a bucket. S3's conditional writes make {@link #replace} safe. */
public final class S3Repository implements Repository {
    private static final Pattern PLACE = Pattern.compile("s3://([a-z0-9][a-z0-9.-]{1,62})(/[\\w./-]*)?");

    /** Another's write came first, or at the same time. */
    private static final Set<String> OVERTAKEN =
            Set.of("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey");

    private final S3Client s3;
    private final String bucket;
    private final String prefix;

    /** The value of the setting is {@code s3://BUCKET/PREFIX}. */
    public S3Repository(Account account, Values values, String setting) {
        Matcher place =
                PLACE.matcher(values.required(setting, "s3://BUCKET/PREFIX").strip());
        if (!place.matches()) {
            throw values.invalid(
                    setting, "write s3://BUCKET or s3://BUCKET/PREFIX, in letters, digits, dots and dashes.");
        }
        bucket = place.group(1);
        String path = StringUtils.strip(Objects.requireNonNullElse(place.group(2), ""), "/");
        prefix = path.isEmpty() ? "" : path + "/";
        s3 = account.client(S3Client.builder().forcePathStyle(account.endpoint() != null));
    }

    @Override
    public Optional<Stored> read(String key) {
        return Account.call("read " + name(key), () -> {
            try (ResponseInputStream<GetObjectResponse> in = open(key)) {
                byte[] content = in.readNBytes(MAX_RECORD_BYTES + 1);
                if (content.length > MAX_RECORD_BYTES) {
                    in.abort();
                    throw new FleetException("%s is larger than a record can be. Delete it.".formatted(name(key)));
                }
                return Optional.of(
                        new Stored(new String(content, UTF_8), in.response().eTag()));
            } catch (NoSuchKeyException e) {
                return Optional.empty();
            } catch (IOException e) {
                throw broken(key, e);
            }
        });
    }

    @Override
    public void write(String key, String content) {
        Account.call("write " + name(key), () -> s3.putObject(put(key).build(), RequestBody.fromString(content)));
    }

    @Override
    public boolean replace(String key, @Nullable String tag, String content) {
        PutObjectRequest request = (tag == null ? put(key).ifNoneMatch("*") : put(key).ifMatch(tag)).build();
        return Account.call("write " + name(key), () -> {
            try {
                s3.putObject(request, RequestBody.fromString(content));
                return true;
            } catch (S3Exception e) {
                if (!OVERTAKEN.contains(String.valueOf(e.awsErrorDetails().errorCode()))) {
                    throw e;
                }
                // If the answer to a first attempt was lost, what overtook this write is itself.
                return Objects.requireNonNullElse(e.numAttempts(), 1) > 1
                        && read(key)
                                .filter(stored -> stored.content().equals(content))
                                .isPresent();
            }
        });
    }

    @Override
    public void delete(String key) {
        Account.call(
                "delete " + name(key),
                () -> s3.deleteObject(request -> request.bucket(bucket).key(prefix + key)));
    }

    @Override
    public void upload(String key, Path file) {
        place(key, file);
    }

    /** An object, as another of AWS's services is told of it. */
    record Placed(String bucket, String key, String tag) {}

    Placed place(String key, Path file) {
        String tag = Account.call("write " + name(key), () -> s3.putObject(put(key).build(), file))
                .eTag();
        return new Placed(bucket, prefix + key, StringUtils.strip(tag, "\""));
    }

    @Override
    public void download(String key, Path file) {
        try (InputStream in = Account.call("read " + name(key), () -> open(key))) {
            WholeFile.write(file, draft -> Files.copy(in, draft));
        } catch (IOException | SdkException e) {
            throw broken(key, e);
        }
    }

    private ResponseInputStream<GetObjectResponse> open(String key) {
        return s3.getObject(request -> request.bucket(bucket).key(prefix + key));
    }

    private PutObjectRequest.Builder put(String key) {
        return PutObjectRequest.builder().bucket(bucket).key(prefix + key);
    }

    private FleetException broken(String key, Exception e) {
        return new FleetException("%s could not be read: %s".formatted(name(key), FleetException.describe(e)), e);
    }

    private String name(String key) {
        return "s3://" + bucket + "/" + prefix + key;
    }
}
