package dev.heddle.manager.tokens;

import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hadoop.conf.Configuration;

/**
 * The site's settings for tokens.
 *
 * @param renewInterval how long one of the manager's delegation tokens lasts from its issue, and from each renewal
 * @param patience how long another service may take over one call, or over all of a submission's
 * @param retry the longest pause before a call that failed is made again
 * @param fetchesFresh whether the manager, as a proxy user, fetches tokens for applications whose own run out
 * @param freshMargin how long before a token's last moment it does that
 * @param uploadPatience how long tokens are kept for an upload of which nothing is heard; absent if logs are not uploaded
 */
public record TokenConfig(
        Duration renewInterval,
        Duration maxLifetime,
        Setting<Integer> maxTokens,
        Setting<Integer> maxTokensOfUser,
        int threads,
        Duration patience,
        Duration retry,
        int cancelAttempts,
        Setting<Integer> maxSettingsBytes,
        boolean alwaysCancels,
        boolean fetchesFresh,
        Duration freshMargin,
        Optional<Duration> uploadPatience) {
    private static final String MANAGER = "yarn.resourcemanager.";
    private static final String RENEWER = MANAGER + "delegation-token-renewer.thread-";
    private static final long CENTURY_MILLIS = Duration.ofDays(36_500).toMillis();

    public static TokenConfig read(Settings site, Duration nodeExpiry) {
        return new TokenConfig(
                millis(site, "delegation.token.renew-interval", Duration.ofDays(1)),
                millis(site, "delegation.token.max-lifetime", Duration.ofDays(7)),
                site.integer("heddle.limits.delegation-tokens", 200_000).atLeast(1),
                site.integer("heddle.limits.user.delegation-tokens", 50_000).atLeast(1),
                site.integer(RENEWER + "count", 50).atLeast(1).atMost(1000).value(),
                time(site, RENEWER + "timeout"),
                time(site, RENEWER + "retry-interval"),
                site.integer(RENEWER + "retry-max-attempts", 10).atLeast(0).value(),
                site.integer(MANAGER + "delegation-token.max-conf-size-bytes", 12_800)
                        .atLeast(0),
                site.flag(MANAGER + "delegation-token.always-cancel", false).value(),
                site.flag(MANAGER + "proxy-user-privileges.enabled", false).value(),
                millis(site, "system-credentials.valid-time-remaining", Duration.ofHours(3)),
                site.flag("yarn.log-aggregation-enable", false).value() ? Optional.of(nodeExpiry) : Optional.empty());
    }

    /** The pause after this many failures in a row: a second at first, and then twice as long each time. */
    Duration pauseAfter(int failures) {
        return ObjectUtils.min(retry, Duration.ofSeconds(1L << Math.min(failures - 1, Integer.SIZE)));
    }

    private static Duration millis(Settings site, String ending, Duration usual) {
        return site.millis(MANAGER + ending, usual.toMillis())
                .atLeast(1)
                .atMost(CENTURY_MILLIS)
                .value();
    }

    private static Duration time(Settings site, String key) {
        Setting<String> text = site.text(key, "60s");
        try {
            long millis = new Configuration(false).getTimeDurationHelper(key, text.value(), TimeUnit.MILLISECONDS);
            if (millis <= 0 || millis > CENTURY_MILLIS) {
                throw text.invalid("this is out of range. Write a time such as 60s.");
            }
            return Duration.ofMillis(millis);
        } catch (NumberFormatException e) {
            throw text.invalid("this value is not understood. Write a time such as 60s.");
        }
    }
}
