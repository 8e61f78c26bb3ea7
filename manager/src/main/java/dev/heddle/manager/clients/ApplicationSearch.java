package dev.heddle.manager.clients;

import dev.heddle.cluster.model.Durable.ApplicationRecord;
import dev.heddle.cluster.model.Submission;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.manager.access.Gatekeeper;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.published.QueueTree;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.scheduler.view.QueueStatus;
import dev.heddle.yarn.wire.Limits;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsRequestProto;

/** The filters of a request for a list of applications. One that is empty lets everything through. */
final class ApplicationSearch {
    private static final int MAX_VALUES = 10_000;

    private ApplicationSearch() {}

    static Predicate<ApplicationStatus> of(GetApplicationsRequestProto request, Caller caller, Published published) {
        Predicate<String> type = oneOf(request.getApplicationTypesList(), ApplicationSearch::folded);
        Predicate<String> tag = oneOf(request.getApplicationTagsList(), ApplicationSearch::folded);
        Predicate<String> user = oneOf(request.getUsersList(), name -> name);
        Predicate<String> state = oneOf(
                request.getApplicationStatesList().stream().map(Enum::name).toList(), name -> name);
        Limits.atMost(MAX_VALUES, request.getQueuesCount(), "values in a filter");
        List<String> queues = request.getQueuesList().stream()
                .map(name ->
                        published.queues().named(name).map(QueueStatus::path).orElse(name))
                .toList();
        return status -> {
            ApplicationRecord stored = status.stored();
            Submission submission = stored.submission();
            return state.test(status.state().name())
                    && type.test(submission.type())
                    && user.test(submission.user())
                    && (request.getApplicationTagsCount() == 0
                            || submission.tags().stream().anyMatch(tag))
                    && (queues.isEmpty()
                            || queues.stream().anyMatch(queue -> QueueTree.isWithin(stored.queue(), queue)))
                    && (!request.hasName() || request.getName().equals(submission.name()))
                    && stored.submittedMillis() >= request.getStartBegin()
                    && (!request.hasStartEnd() || stored.submittedMillis() <= request.getStartEnd())
                    && stored.endedMillis() >= request.getFinishBegin()
                    && (!request.hasFinishEnd() || stored.endedMillis() <= request.getFinishEnd())
                    && switch (request.getScope()) {
                        case ALL -> true;
                        case VIEWABLE -> Gatekeeper.mayView(caller, status, published);
                        case OWN -> caller.user().equals(submission.user());
                    };
        };
    }

    private static Predicate<String> oneOf(List<String> values, UnaryOperator<String> normal) {
        Limits.atMost(MAX_VALUES, values.size(), "values in a filter");
        Set<String> wanted = values.stream().map(normal).collect(Collectors.toSet());
        return value -> wanted.isEmpty() || wanted.contains(normal.apply(value));
    }

    private static String folded(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
