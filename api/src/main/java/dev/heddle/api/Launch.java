package dev.heddle.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A submission over HTTP, as YARN's REST API describes one. Binary values are in Base64.
 *
 * @param failureWindowMillis zero or less for none
 * @param accessLists by YARN's access type
 */
public record Launch(
        String id,
        String name,
        String type,
        String queue,
        @Nullable Integer priority,
        List<String> tags,
        boolean unmanaged,
        int maxAttempts,
        boolean keepContainers,
        long failureWindowMillis,
        @Nullable String label,
        @Nullable String masterLabel,
        Size size,
        List<String> commands,
        Map<String, String> environment,
        Map<String, File> files,
        Map<String, String> serviceData,
        Map<String, String> tokens,
        Map<String, String> secrets,
        Map<String, String> accessLists,
        @Nullable Logs logs) {
    /** A new application's id, and the largest container that it may ask for. */
    public record Offer(String id, Size largestContainer) {}

    /** A file to localise. Its type and visibility are YARN's words. */
    public record File(String url, String type, String visibility, long bytes, long modifiedMillis, String pattern) {}

    /** Which logs to upload. Each may be empty. */
    public record Logs(
            String include,
            String exclude,
            String rolledInclude,
            String rolledExclude,
            String policy,
            String policyParameters) {}
}
