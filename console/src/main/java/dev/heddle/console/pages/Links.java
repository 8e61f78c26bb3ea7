package dev.heddle.console.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApplicationView;
import java.net.URLEncoder;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The addresses of pages. */
public final class Links {
    private Links() {}

    public static String section(String name) {
        return name.equals("Overview") ? "/" : "/" + name.toLowerCase(Locale.ROOT);
    }

    public static String application(String id) {
        return "/applications/" + encoded(id);
    }

    public static String applications(String filter, String value) {
        return "/applications?" + filter + "=" + encoded(value);
    }

    public static String logs(String container) {
        return application(applicationOf(container)) + "/logs?container=" + encoded(container);
    }

    public static String shell(String container) {
        return "/containers/" + encoded(container) + "/shell";
    }

    public static String node(String id) {
        return "/nodes/" + encoded(id).replace("%3A", ":");
    }

    /** An address within one of a router's clusters. */
    public static String in(@Nullable String cluster, String address) {
        return cluster == null
                ? address
                : address + (address.contains("?") ? "&" : "?") + "cluster=" + encoded(cluster);
    }

    public static String of(ApplicationView.Cause cause) {
        return switch (cause.kind()) {
            case USER -> applications("user", cause.name());
            case APPLICATION -> application(cause.name());
            case CONTAINER -> logs(cause.name());
            case SERVICE, TRACE, QUERY, CONTEXT -> applications("cause", cause.name());
        };
    }

    /** Of an attempt, a container or a MapReduce job. */
    public static String applicationOf(String id) {
        return id.replaceFirst("^[a-z]+_(?:e\\d+_)?(\\d+_\\d+).*", "application_$1");
    }

    public static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
