package dev.heddle.bench.wire;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import org.apache.commons.lang3.StringUtils;

/** Times a page from its request to its last byte, uncompressed. */
final class PageTimer {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final int TRIES = 9;

    private PageTimer() {}

    /** The first try is apart, since it finds nothing in a cache. {@code item} occurs once for each thing that the page lists. */
    static String time(String url, String item) {
        long[] millis = new long[TRIES + 1];
        String body = "";
        for (int i = 0; i < millis.length; i++) {
            long start = System.nanoTime();
            HttpResponse<String> reply = HTTP.sendAsync(
                            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString())
                    .join();
            millis[i] = (System.nanoTime() - start) / 1_000_000;
            body = reply.body();
            if (reply.statusCode() != 200 || body.contains("applications are missing")) {
                throw new IllegalStateException(url + " was not served whole:\n" + body);
            }
        }
        Arrays.sort(millis, 1, millis.length);
        return "first %5d ms, median %5d, worst %5d; %,d items in %,d KB"
                .formatted(
                        millis[0],
                        millis[1 + TRIES / 2],
                        millis[TRIES],
                        StringUtils.countMatches(body, item),
                        body.length() >> 10);
    }
}
