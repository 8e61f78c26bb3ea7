package dev.heddle.router.homes;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.routing.Home;
import dev.heddle.router.members.Absent;
import dev.heddle.router.members.Answers;
import dev.heddle.router.members.Members;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.wire.Ids;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationReportRequestProto;

/** Asks all the members for an application whose home is not on record. */
final class Search {
    /** How long the others are waited for once one has it. To take the first answer could kill another application with that id. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private Search() {}

    /** As the router itself: anybody may know whose an application is, and each call that follows is judged by the member. */
    static CompletableFuture<Home> among(Members members, ApplicationKey id) {
        GetApplicationReportRequestProto request = GetApplicationReportRequestProto.newBuilder()
                .setApplicationId(Ids.onWire(id))
                .build();
        NavigableMap<String, Home> found = new ConcurrentSkipListMap<>();
        CompletableFuture<Boolean> enough = new CompletableFuture<>();
        CompletableFuture<Answers<ApplicationReportProto>> all =
                members.askAll(member -> member.call(Members.self().getShortUserName(), manager -> {
                    ApplicationReportProto report =
                            manager.getApplicationReport(null, request).getApplicationReport();
                    if (!report.getApplicationType().equals(StandIn.TYPE)) {
                        found.put(member.name(), new Home(member.name(), report.getUser(), "it was found there"));
                        var unused = enough.completeOnTimeout(true, GRACE.toMillis(), TimeUnit.MILLISECONDS);
                    }
                    return report;
                }));
        var unused = all.thenRun(() -> enough.complete(true));
        return enough.thenApply(over -> switch (found.size()) {
            case 0 -> throw new CompletionException(whyNot(id, all.join()));
            case 1 -> found.firstEntry().getValue();
            default ->
                throw new RefusedException(
                        RefusedException.Code.CONFLICT,
                        "Several clusters have an application with the id %s. Ask one of them directly: %s."
                                .formatted(id, String.join(", ", found.keySet())));
        });
    }

    private static Throwable whyNot(ApplicationKey id, Answers<?> answers) {
        if (!answers.silent().isEmpty()) {
            return Absent.of(answers.silent().values(), "No other cluster knows %s.".formatted(id));
        }
        return answers.refused().values().stream()
                .filter(refusal -> !(refusal instanceof ApplicationNotFoundException))
                .findFirst()
                .orElseGet(() -> new RefusedException(
                        RefusedException.Code.UNKNOWN_APPLICATION, "No cluster knows %s. Check the id.".formatted(id)));
    }
}
