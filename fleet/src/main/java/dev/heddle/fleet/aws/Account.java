package dev.heddle.fleet.aws;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Values;
import java.net.URI;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;

/**
 * How AWS is reached.
 *
 * @param endpoint of every service; null for AWS's own
 */
public record Account(Region region, @Nullable URI endpoint, AwsCredentialsProvider credentials) {
    static final String PREFIX = "fleet.aws.";

    /** A throttled call backs off between these, and the controller's next round tries again. */
    private static final int ATTEMPTS = 5;

    private static final Duration SILENCE = Duration.ofSeconds(20);

    /** With the credentials that AWS's SDK finds in the environment, a profile or the machine's role. */
    public static Account read(Values values) {
        return read(values, DefaultCredentialsProvider.builder().build());
    }

    static Account read(Values values, AwsCredentialsProvider credentials) {
        String region =
                values.required(PREFIX + "region", "a region such as eu-west-1").strip();
        if (!region.matches("[a-z][a-z0-9-]{0,40}")) {
            throw values.invalid(PREFIX + "region", "write a region such as eu-west-1.");
        }
        String endpoint = values.text(PREFIX + "endpoint").map(String::strip).orElse(null);
        if (endpoint != null && !endpoint.matches("https?://[A-Za-z0-9.-]+(:\\d{1,5})?/?")) {
            throw values.invalid(PREFIX + "endpoint", "write a URL such as https://host:port.");
        }
        return new Account(Region.of(region), endpoint == null ? null : URI.create(endpoint), credentials);
    }

    <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(B builder) {
        builder.region(region)
                .credentialsProvider(credentials)
                .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(SILENCE))
                .overrideConfiguration(
                        options -> options.retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()));
        if (endpoint != null) {
            builder.endpointOverride(endpoint);
        }
        return builder.build();
    }

    /** {@code what} completes "AWS could not". */
    static <T> T call(String what, Supplier<T> request) {
        try {
            return request.get();
        } catch (SdkException e) {
            // The rest of the message names the request, and so would make each repeat look like news.
            throw new FleetException(
                    "AWS could not %s: %s".formatted(what, StringUtils.substringBefore(e.getMessage(), " (Service: ")),
                    e);
        }
    }
}
