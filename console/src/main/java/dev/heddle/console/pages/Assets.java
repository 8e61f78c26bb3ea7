package dev.heddle.console.pages;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.javalin.Javalin;
import io.javalin.http.ContentType;
import java.util.Map;
import java.util.stream.Stream;

/** The scripts, styles and icon of the pages. */
final class Assets {
    private static final String OWN = "/dev/heddle/console/pages/";
    private static final String WEBJARS = "/META-INF/resources/webjars/";

    /** Nothing else on the class path is served. */
    private static final Map<String, String> BY_NAME = Stream.of(
                    OWN + "console.css",
                    OWN + "console.js",
                    OWN + "charts.js",
                    OWN + "logs.js",
                    OWN + "shell.js",
                    OWN + "icon.svg",
                    WEBJARS + "htmx.org/2.0.10/dist/htmx.min.js",
                    WEBJARS + "uplot/1.6.30/dist/uPlot.iife.min.js",
                    WEBJARS + "uplot/1.6.30/dist/uPlot.min.css",
                    WEBJARS + "xterm/4.9.0/lib/xterm.js",
                    WEBJARS + "xterm/4.9.0/css/xterm.css",
                    WEBJARS + "xterm-addon-fit/0.3.0/lib/xterm-addon-fit.js")
            .collect(toMap(path -> path.substring(path.lastIndexOf('/') + 1), path -> path));

    void addTo(Javalin routes) {
        BY_NAME.forEach((name, path) -> routes.get(
                "/assets/" + name,
                request -> request.header("Cache-Control", "max-age=300")
                        .contentType(requireNonNull(
                                ContentType.getMimeTypeByExtension(name.substring(name.lastIndexOf('.') + 1))))
                        .result(requireNonNull(Assets.class.getResourceAsStream(path)))));
        routes.get("/favicon.ico", request -> request.redirect("/assets/icon.svg"));
    }
}
