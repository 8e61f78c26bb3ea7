package dev.heddle.cli.run;

import dev.heddle.api.Json;
import dev.heddle.cli.shell.Failure;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * What the client tells its master. It travels in one environment variable, which needs no staging file, encoded so
 * that the node's shell leaves it alone.
 *
 * @param command already quoted by {@link ShellWords}
 * @param settings the submitter's keys that say how to reach the manager
 */
record MasterOrders(
        String command,
        int count,
        ContainerSize size,
        @Nullable String image,
        Map<String, String> settings) {
    static final String VARIABLE = "HEDDLE_RUN_ORDERS";

    /** Linux allows 128 KiB in one variable or argument, and the encoding adds to the command's length. */
    private static final int MAX_COMMAND_LENGTH = 64 * 1024;

    private static final String RETRY_INTERVAL = YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS;

    private static final Pattern PASSED_ON = Pattern.compile(
            "yarn\\.resourcemanager\\.(scheduler\\.address|hostname|cluster-id|ha\\.|connect\\.).*"
                    + "|yarn\\.client\\.failover-.*|yarn\\.http\\.policy|hadoop\\.rpc\\.protection|hadoop\\.security\\.(authentication|token\\..*)");

    static MasterOrders of(RunRequest request, Configuration hadoop) {
        String command = ShellWords.quote(request.command());
        if (command.length() > MAX_COMMAND_LENGTH) {
            throw new Failure("The command takes %d bytes once quoted, and the limit is %d. Put it in a script."
                    .formatted(command.length(), MAX_COMMAND_LENGTH));
        }
        return new MasterOrders(command, request.count(), request.size(), request.image(), wayToManager(hadoop));
    }

    /** Hadoop would look for a lost manager every 30 s. That stays where the site counts tries, which would then run out sooner. */
    static Map<String, String> wayToManager(Configuration hadoop) {
        Map<String, String> settings = new HashMap<>(hadoop.getValByRegex(PASSED_ON.pattern()));
        long usual = YarnConfiguration.DEFAULT_RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS;
        if (hadoop.getLong(RETRY_INTERVAL, usual) == usual
                && !settings.containsKey(YarnConfiguration.CLIENT_FAILOVER_MAX_ATTEMPTS)) {
            settings.put(RETRY_INTERVAL, "1000");
        }
        return settings;
    }

    static MasterOrders decode(String text) throws IOException {
        return Json.MAPPER.readValue(Base64.getDecoder().decode(text), MasterOrders.class);
    }

    String encode() throws IOException {
        return Base64.getEncoder().encodeToString(Json.MAPPER.writeValueAsBytes(this));
    }
}
