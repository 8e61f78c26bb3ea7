package dev.heddle.manager.origin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.Origin.Cause;
import dev.heddle.cluster.model.Origin.Kind;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Tags;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.history.Lookup;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.wire.Secrets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.ipc.CallerContext;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.jspecify.annotations.Nullable;

/** Reads the origin of a submission. Only a parent that memory has forgotten takes a moment. */
public record Origins(Lookup lookup) {
    private static final int MAX_NAME_CHARS = 256;
    private static final int MAX_CONTEXT_CHARS = 4_096;
    private static final Pattern NAMED = Pattern.compile("(?i)(service|query)\\s*[=:]\\s*(.+)");

    /**
     * How a submission came.
     *
     * @param proxy the user that acted for its owner, if one did
     * @param context Hadoop's caller context, or empty
     * @param traceparent the HTTP header, or empty
     */
    public record Call(@Nullable String proxy, String context, String traceparent) {
        /** The one that this RPC handler thread is serving. */
        public static Call current() {
            UserGroupInformation real = Endpoint.caller().getRealUser();
            CallerContext context = CallerContext.getCurrent();
            return new Call(
                    real == null ? null : real.getShortUserName(),
                    context == null ? "" : Objects.toString(context.getContext(), ""),
                    "");
        }
    }

    public CompletableFuture<Origin> of(Submission submission, ContainerLaunchContextProto launch, Call call) {
        // Spark's client puts the new application's own id before what the user gave it.
        String context = StringUtils.left(call.context(), MAX_CONTEXT_CHARS)
                .replaceFirst("^SPARK_CLIENT_" + submission.id() + "_?", "");
        Optional<ContainerKey> container = Secrets.submittingContainer(launch).or(() -> Clues.container(context));
        Optional<ApplicationKey> parent = Tags.parentIn(submission.tags())
                .or(() -> container.map(ContainerKey::application))
                .or(() -> Clues.application(context))
                .filter(id -> !id.equals(submission.id()));

        List<Cause> own = new ArrayList<>(List.of(cause(Kind.USER, submission.user())));
        Optional.ofNullable(call.proxy()).ifPresent(proxy -> own.add(cause(Kind.SERVICE, proxy)));
        Stream.concat(
                        Stream.of(call.traceparent(), context, variable(launch, "TRACEPARENT")),
                        submission.tags().stream())
                .flatMap(text -> Clues.trace(text).stream())
                .limit(1)
                .forEach(trace -> own.add(cause(Kind.TRACE, trace)));
        Stream.of(context.split(",", -1))
                .map(String::strip)
                .flatMap(field -> inContext(field).stream())
                .forEach(own::add);
        submission.tags().stream().flatMap(tag -> inTag(tag).stream()).forEach(own::add);
        own.sort(Comparator.comparing(Cause::kind));

        return parent.map(id -> lookup.promptly(id).thenApply(found -> through(id, found, container)))
                .orElse(completedFuture(Origin.UNKNOWN))
                .thenApply(inherited -> inherited.then(own));
    }

    private static Origin through(
            ApplicationKey parent, Optional<ApplicationStatus> found, Optional<ContainerKey> container) {
        return found.map(status -> status.stored().submission().origin())
                .orElse(Origin.UNKNOWN)
                .then(Stream.concat(
                                Stream.of(cause(Kind.APPLICATION, parent.toString())),
                                container
                                        .filter(id -> id.application().equals(parent))
                                        .map(id -> cause(Kind.CONTAINER, id.toString()))
                                        .stream())
                        .toList());
    }

    private static Optional<Cause> inContext(String field) {
        boolean saysNoMore = field.isEmpty()
                || Clues.trace(field).isPresent()
                || Clues.application(field).isPresent();
        return named(field)
                .or(() -> hive(field))
                .or(() -> saysNoMore ? Optional.empty() : Optional.of(cause(Kind.CONTEXT, field)));
    }

    private static Optional<Cause> inTag(String tag) {
        return tag.toLowerCase(Locale.ROOT).startsWith("heddle.")
                ? named(tag.substring("heddle.".length()))
                : hive(tag);
    }

    private static Optional<Cause> named(String text) {
        return Optional.of(NAMED.matcher(text))
                .filter(Matcher::matches)
                .map(match -> cause(Kind.valueOf(match.group(1).toUpperCase(Locale.ROOT)), match.group(2)));
    }

    private static Optional<Cause> hive(String text) {
        return Clues.hiveQuery(text).map(query -> cause(Kind.QUERY, query));
    }

    private static Cause cause(Kind kind, String name) {
        return new Cause(kind, shortened(name));
    }

    static String shortened(String name) {
        return StringUtils.left(name.strip(), MAX_NAME_CHARS);
    }

    private static String variable(ContainerLaunchContextProto launch, String name) {
        return launch.getEnvironmentList().stream()
                .filter(entry -> entry.getKey().equals(name))
                .map(entry -> shortened(entry.getValue()))
                .findAny()
                .orElse("");
    }
}
