package dev.heddle.yarn.wire;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Origin;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.model.Tags;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.config.Problem;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationACLMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAccessTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.jspecify.annotations.Nullable;

/** Splits a submission into what the core decides on, and what the manager keeps to launch its master. */
public final class Submissions {
    public static final int MAX_BYTES = 16 << 20;

    private static final int MAX_TYPE_CHARS = 20;
    private static final int MAX_MASTER_ROWS = 10_000;
    private static final int MAX_ACL_CHARS = 64 * 1024;
    private static final long MAX_LIFETIME_SECONDS = Duration.ofDays(36_500).toSeconds();
    private static final AskKey MASTER = new AskKey(0, -1);

    /** The site's limits on application tags, and whether it folds them to lower case. */
    public record TagRules(Governed<Integer> count, Governed<Integer> chars, boolean lowerCase) {}

    private Submissions() {}

    public static Submission read(
            ApplicationSubmissionContextProto context, String user, TagRules tagRules, Sizes sizes) {
        Limits.atMost(MAX_BYTES, context.getSerializedSize(), "bytes in a submission");
        ApplicationKey id = Ids.application(context.getApplicationId());
        if (!context.hasApplicationId() || ApplicationKey.parse(id.toString()).isEmpty()) {
            throw refused("A submission needs an application id. Ask for one with getNewApplication.");
        }
        if (context.hasReservationId()) {
            throw refused("Heddle does not support YARN's reservation system. Submit without a reservation id.");
        }
        context.getAmContainerSpec()
                .getApplicationACLsList()
                .forEach(list -> Limits.whole(list.getAcl(), MAX_ACL_CHARS, "access list"));
        String type = context.getApplicationType();
        long window = context.getAttemptFailuresValidityInterval();
        return new Submission(
                id,
                Limits.whole(user, Limits.NAME_CHARS, "user name"),
                // Hive and others name a job after its whole query.
                Limits.abridged(context.getApplicationName(), Limits.NAME_CHARS),
                type.substring(0, Math.min(type.length(), MAX_TYPE_CHARS)),
                context.hasQueue() ? Limits.whole(context.getQueue().strip(), Limits.NAME_CHARS, "queue name") : "",
                context.hasPriority() ? context.getPriority().getPriority() : null,
                tags(context.getApplicationTagsList(), tagRules),
                context.getUnmanagedAm() ? List.of() : master(context, sizes),
                context.hasNodeLabelExpression() ? Asks.partition(context.getNodeLabelExpression()) : null,
                context.getMaxAppAttempts(),
                window > 0 ? Duration.ofMillis(window) : null,
                context.getKeepContainersAcrossApplicationAttempts(),
                lifetime(context),
                access(accessList(context, ApplicationAccessTypeProto.APPACCESS_MODIFY_APP)),
                Origin.UNKNOWN);
    }

    /** What is needed to launch a master, to sign its containers and to say who may see the application. */
    public static ApplicationSubmissionContextProto launchPart(ApplicationSubmissionContextProto context) {
        try {
            Secrets.read(context.getAmContainerSpec());
        } catch (IOException | RuntimeException e) {
            throw refused(
                    "The tokens in the master's launch context cannot be read. Write them with Credentials.writeTokenStorageToStream.");
        }
        ApplicationSubmissionContextProto.Builder part =
                ApplicationSubmissionContextProto.newBuilder().setAmContainerSpec(context.getAmContainerSpec());
        if (context.hasLogAggregationContext()) {
            part.setLogAggregationContext(context.getLogAggregationContext());
        }
        if (Tags.shipLogs(context.getApplicationTagsList().stream()
                .map(tag -> tag.toLowerCase(Locale.ROOT))
                .distinct()
                .toList())) {
            part.addApplicationTags(Tags.SHIP_LOGS);
        }
        return part.build();
    }

    /** Reads a {@link #launchPart} or a {@link #lastingPart} back from the store. */
    public static ApplicationSubmissionContextProto storedPart(ByteBuffer bytes) {
        try {
            return ApplicationSubmissionContextProto.parseFrom(bytes.duplicate());
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("a launch context passed its checksum, and yet cannot be read", e);
        }
    }

    /** What outlives the application: its access lists, and none of its credentials. */
    public static ApplicationSubmissionContextProto lastingPart(ApplicationSubmissionContextProto context) {
        return ApplicationSubmissionContextProto.newBuilder()
                .setAmContainerSpec(ContainerLaunchContextProto.newBuilder()
                        .addAllApplicationACLs(context.getAmContainerSpec().getApplicationACLsList()))
                .build();
    }

    /** As it was written; empty if there is none. */
    public static String accessList(ApplicationSubmissionContextProto context, ApplicationAccessTypeProto type) {
        return context.getAmContainerSpec().getApplicationACLsList().stream()
                .filter(entry -> entry.getAccessType() == type)
                .findFirst()
                .map(ApplicationACLMapProto::getAcl)
                .orElse("");
    }

    /** An access list as Hadoop writes them: users, a space, and groups. */
    public static Access access(String text) {
        AccessControlList list = new AccessControlList(text);
        return new Access(list.isAllAllowed(), Set.copyOf(list.getUsers()), Set.copyOf(list.getGroups()));
    }

    private static List<String> tags(List<String> given, TagRules rules) {
        List<String> tags = given.stream()
                .map(tag -> rules.lowerCase() ? tag.toLowerCase(Locale.ROOT) : tag)
                .distinct()
                .sorted()
                .toList();
        if (tags.size() > rules.count().value()) {
            throw refused("The application has %d tags, and the limit is %d. Use fewer, or raise %s."
                    .formatted(tags.size(), rules.count().value(), rules.count().setting()));
        }
        for (String tag : tags) {
            if (tag.length() > rules.chars().value()) {
                throw refused("The tag %s is longer than %d characters. Shorten it, or raise %s."
                        .formatted(
                                Problem.quote(tag),
                                rules.chars().value(),
                                rules.chars().setting()));
            }
            if (!tag.chars().allMatch(letter -> letter >= ' ' && letter <= '~')) {
                throw refused("An application's tags may hold only printable ASCII characters.");
            }
        }
        return tags;
    }

    /** Whatever each row says, the master is one container of the size of the row for any node. */
    private static List<AskRow> master(ApplicationSubmissionContextProto context, Sizes sizes) {
        Limits.atMost(MAX_MASTER_ROWS, context.getAmContainerResourceRequestCount(), "places for a master");
        List<AskRow> rows = context.getAmContainerResourceRequestList().stream()
                .map(ask -> Asks.row(ask, sizes))
                .toList();
        if (rows.isEmpty() && context.hasResource()) {
            rows = List.of(AskRow.anywhere(MASTER, sizes.asked(context.getResource()), 1));
        }
        List<AskRow> totals = rows.stream().filter(AskRow::isTotal).toList();
        if (totals.size() != 1 || !context.hasAmContainerSpec()) {
            throw new RefusedException(
                    RefusedException.Code.INVALID_ASK,
                    "A managed master needs a launch context and a size: either a resource, or requests of which exactly one is for any node (*).");
        }
        AskRow total = totals.get(0);
        return rows.stream()
                .map(row -> new AskRow(
                        MASTER, row.place(), total.size(), 1, row.relax(), total.partition(), List.of(), null))
                .toList();
    }

    private static @Nullable Duration lifetime(ApplicationSubmissionContextProto context) {
        if (context.getApplicationTimeoutsCount() == 0) {
            return null;
        }
        long seconds = context.getApplicationTimeouts(0).getTimeout();
        if (seconds <= 0) {
            throw refused(
                    "An application's lifetime must be above zero, not %d seconds. Leave it out for the queue's default."
                            .formatted(seconds));
        }
        return Duration.ofSeconds(Math.min(seconds, MAX_LIFETIME_SECONDS));
    }

    private static RefusedException refused(String message) {
        return new RefusedException(RefusedException.Code.CONFLICT, message);
    }
}
