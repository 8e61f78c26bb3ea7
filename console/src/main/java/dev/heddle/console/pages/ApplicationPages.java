package dev.heddle.console.pages;

import static dev.heddle.console.request.Doorman.cluster;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.api.ApiException;
import dev.heddle.api.ApplicationFilter;
import dev.heddle.api.ApplicationView;
import dev.heddle.api.ContainerView;
import dev.heddle.api.Page;
import dev.heddle.api.PageRequest;
import dev.heddle.api.Trace;
import dev.heddle.console.request.Doorman;
import dev.heddle.console.request.Parameters;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** The list of applications, and the pages of one: itself, its logs, a shell and its trace. */
public final class ApplicationPages {
    private static final int MAX_EXPORTED = 10_000;
    private static final int MAX_CHOICES = 1_000;
    private static final List<String> OF_A_LIST = Stream.of(
                    Parameters.OF_A_FILTER, Parameters.OF_A_PAGE, List.of("withinHours"))
            .flatMap(List::stream)
            .toList();

    public record Listing(Parameters query, Page<ApplicationView> applications) {}

    public record Logs(
            ApplicationView application, Parameters query, List<String> containers, Optional<String> search) {}

    public record Traced(String subject, @Nullable Trace trace) {}

    void addTo(Javalin routes) {
        routes.get("/applications", request -> {
            Parameters query = Parameters.query(request).only(OF_A_LIST);
            Pages.render(
                    request,
                    "applications",
                    new Listing(query, cluster(request).applications(filter(query), query.page())));
        });
        routes.get("/applications.csv", this::export);
        routes.get(
                "/applications/{id}",
                request -> Pages.render(
                        request,
                        "application",
                        ApplicationPage.of(
                                cluster(request),
                                request.pathParam("id"),
                                Parameters.query(request)
                                        .only(Parameters.OF_A_PAGE)
                                        .page())));
        routes.get("/applications/{id}/logs", this::logs);
        routes.post("/applications/{id}/kill", request -> {
            cluster(request).kill(request.pathParam("id"));
            Pages.reload(request);
        });
        routes.get(
                "/containers/{id}/shell",
                request -> Pages.render(request, "shell", cluster(request).container(request.pathParam("id"))));
        routes.get("/trace", request -> {
            String subject = Parameters.query(request).only(List.of("subject")).text("subject", "");
            Pages.render(
                    request,
                    "trace",
                    new Traced(
                            subject, subject.isEmpty() ? null : cluster(request).trace(subject)));
        });
    }

    /** An address with {@code withinHours} stays fresh, where one with a time would not. */
    private static ApplicationFilter filter(Parameters query) {
        Map<String, List<String>> values = new HashMap<>(query.values());
        query.number("withinHours", 1, 100_000)
                .ifPresent(hours -> values.put(
                        "submittedFrom",
                        List.of(String.valueOf(System.currentTimeMillis()
                                - Duration.ofHours(hours).toMillis()))));
        return new Parameters(values).filter();
    }

    private void logs(Context request) {
        ApplicationView application =
                cluster(request).application(request.pathParam("id")).application();
        Parameters query = Parameters.query(request).only(List.of("container", "file", "text", "whole"));
        Stream<String> known =
                cluster(request).containers(application.id(), new PageRequest(null, MAX_CHOICES)).items().stream()
                        .map(ContainerView::id);
        Pages.render(
                request,
                "logs",
                new Logs(
                        application,
                        query,
                        Stream.concat(known, Stream.ofNullable(query.text("container")))
                                .distinct()
                                .toList(),
                        cluster(request).logSearch(application)));
    }

    private void export(Context request) throws IOException {
        ApplicationFilter filter = filter(Parameters.query(request).only(OF_A_LIST));
        StringBuilder text = new StringBuilder();
        try (CSVPrinter csv = new CSVPrinter(text, CSVFormat.RFC4180)) {
            csv.printRecord(Stream.concat(
                    Stream.of(
                            "id",
                            "name",
                            "type",
                            "user",
                            "queue",
                            "tags",
                            "status",
                            "submitted",
                            "ended",
                            "memoryMbSeconds",
                            "coreSeconds"),
                    Doorman.clusters(request).stream().map(many -> "cluster")));
            for (ApplicationView view : Page.<ApplicationView>collect(
                    page -> whole(cluster(request).applications(filter, page)), MAX_EXPORTED)) {
                csv.printRecord(Stream.concat(
                        Stream.<Object>of(
                                view.id(),
                                cell(view.name()),
                                cell(view.type()),
                                cell(view.user()),
                                cell(view.queue()),
                                cell(String.join(",", view.tags())),
                                view.status(),
                                Show.instant(view.submittedAtMillis()),
                                view.endedAtMillis() == null ? "" : Show.instant(view.endedAtMillis()),
                                view.spent().memoryMbSeconds(),
                                view.spent().coreSeconds()),
                        Stream.ofNullable(view.cluster())));
            }
        }
        request.contentType("text/csv; charset=utf-8")
                .header("Content-Disposition", "attachment; filename=applications.csv")
                .result(text.toString().getBytes(UTF_8));
    }

    /** A file has no place to say that it is partial. */
    private static <T> Page<T> whole(Page<T> page) {
        if (page.missing() != null) {
            throw new ApiException(ApiException.Code.UNAVAILABLE, page.missing());
        }
        return page;
    }

    /** A spreadsheet runs a cell that starts like a formula. In some locales it also starts a cell at each semicolon. */
    private static String cell(String text) {
        return text.replaceAll("(^|[;\\t\\r\\n])(?=[\\s\"]*[=+\\-@])", "$1'");
    }
}
