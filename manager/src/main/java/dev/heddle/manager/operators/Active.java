package dev.heddle.manager.operators;

import dev.heddle.manager.access.AccessTokens;
import dev.heddle.manager.clients.ApplicationChanges;
import dev.heddle.manager.history.Lookup;
import dev.heddle.manager.logs.PassDesk;
import dev.heddle.manager.nodes.Drains;
import dev.heddle.manager.nodes.NodeSessions;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.queues.QueueKeeper;
import dev.heddle.manager.shell.ShellDesk;
import dev.heddle.manager.usage.UsageViews;
import dev.heddle.manager.writer.Writer;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.wire.Sizes;
import java.util.function.Consumer;

/**
 * What operators reach of a manager while it is the active one.
 *
 * @param protocolAccess puts a new {@code hadoop-policy.xml} in force
 */
public record Active(
        long clusterTimestamp,
        String proxyUrl,
        Writer writer,
        Published published,
        NodeSessions nodes,
        Drains drains,
        QueueKeeper queues,
        UsageViews usage,
        ApplicationChanges applications,
        Lookup lookup,
        Observers observers,
        ShellDesk shells,
        PassDesk passes,
        AccessTokens accessTokens,
        Sizes sizes,
        Consumer<Settings> protocolAccess) {}
