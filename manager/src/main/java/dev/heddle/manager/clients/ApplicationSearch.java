package dev.heddle.manager.clients;

import dev.heddle.manager.history.Lookup;
import dev.heddle.scheduler.queue.Caller;
import dev.heddle.store.history.Facet;
import dev.heddle.store.history.Search;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.ApplicationsRequestScopeProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetApplicationsRequestProto;

/** The filters of a request for a list of applications. One that is empty lets everything through. */
final class ApplicationSearch {
    private ApplicationSearch() {}

    static Search of(GetApplicationsRequestProto request, Caller caller, Lookup lookup) {
        boolean own = request.getScope() == ApplicationsRequestScopeProto.OWN && request.getUsersCount() == 0;
        Search search = new Search(
                Map.of(),
                "",
                new Search.Span(
                        request.getStartBegin(), request.hasStartEnd() ? request.getStartEnd() : Long.MAX_VALUE),
                new Search.Span(
                        request.getFinishBegin(), request.hasFinishEnd() ? request.getFinishEnd() : Long.MAX_VALUE));
        return lookup.within(search, request.getQueuesList())
                .with(Facet.TYPE, request.getApplicationTypesList())
                .with(Facet.TAG, request.getApplicationTagsList())
                .with(Facet.USER, own ? List.of(caller.user()) : request.getUsersList())
                .with(
                        Facet.STATE,
                        request.getApplicationStatesList().stream()
                                .map(Enum::name)
                                .toList())
                .with(Facet.NAME, request.hasName() ? List.of(request.getName()) : List.of());
    }
}
