package dev.heddle.cli.migration;

import dev.heddle.yarn.config.IgnoredKeys;
import dev.heddle.yarn.config.KeyUse;
import dev.heddle.yarn.config.Settings;
import java.util.List;

/**
 * What a swap from stock YARN would mean for one site.
 *
 * @param keys all but the queues' own, each of which is honoured unless compiling the queues warns of it
 */
public record Survey(List<KeyUse> keys, List<Difference> differences) {
    private static final String QUEUE_KEYS = "yarn.scheduler.capacity.";

    /**
     * Something that the site will meet, beyond a key that is ignored.
     *
     * @param subject the key or the file that leads to it
     */
    public record Difference(String subject, String message) {}

    /** Call it after the daemons' configurations have been read. */
    public static Survey of(Settings site) {
        List<KeyUse> keys = IgnoredKeys.uses(site).stream()
                .filter(each -> !each.key().startsWith(QUEUE_KEYS))
                .toList();
        return new Survey(keys, Differences.at(site, keys));
    }

    public long count(KeyUse.Use use) {
        return keys.stream().filter(key -> key.use() == use).count();
    }
}
