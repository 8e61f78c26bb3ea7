package dev.heddle.manager.notices;

import dev.heddle.api.Notice;
import java.util.List;
import java.util.stream.Stream;

/** All of the site's webhooks. It outlasts a tenure, so a manager that steps down still sends what it had. Any thread may call it. */
public final class Post implements AutoCloseable {
    private final List<Courier> couriers;

    public Post(NoticeConfig config, String ownConsoleUrl) {
        couriers = config.hooks().stream()
                .map(hook -> new Courier(hook, config.consoleUrl().orElse(ownConsoleUrl)))
                .toList();
    }

    void send(Notice notice) {
        couriers.forEach(courier -> courier.offer(notice));
    }

    public long sent() {
        return couriers.stream().mapToLong(Courier::sent).sum();
    }

    public long lost() {
        return couriers.stream().mapToLong(Courier::lost).sum();
    }

    public Stream<String> troubles() {
        return couriers.stream().flatMap(courier -> courier.trouble().stream());
    }

    @Override
    public void close() {
        couriers.forEach(Courier::close);
    }
}
