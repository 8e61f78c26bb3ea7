package dev.heddle.yarn.loan;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Numbers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The values that both directions have. Whatever is read is within bounds. */
final class Fields {
    private static final Resources LARGEST = Resources.of(Numbers.MAX_FIGURE, Numbers.MAX_FIGURE);

    private Fields() {}

    interface Item<T> {
        T read() throws IOException;
    }

    static <T> void write(Numbers.Writer out, List<T> items, Consumer<T> item) {
        out.add(items.size());
        items.forEach(item);
    }

    static <T> List<T> list(Numbers.Reader in, int most, Item<T> item) throws IOException {
        List<T> items = new ArrayList<>();
        for (long left = in.within(0, most); left > 0; left--) {
            items.add(item.read());
        }
        return items;
    }

    static void write(Numbers.Writer out, ApplicationKey id) {
        out.add(id.clusterTimestamp(), id.number());
    }

    static ApplicationKey application(Numbers.Reader in) throws IOException {
        ApplicationKey id = new ApplicationKey(in.next(), integer(in));
        return ApplicationKey.parse(id.toString())
                .orElseThrow(() -> new IOException(id + " is not an application's id"));
    }

    /** Without its application, so that none can be named under another's. */
    static void write(Numbers.Writer out, ContainerKey id) {
        out.add(id.attempt().number(), id.number());
    }

    static ContainerKey container(Numbers.Reader in, ApplicationKey application) throws IOException {
        return new ContainerKey(attempt(in, application), in.within(0, Long.MAX_VALUE));
    }

    static AttemptKey attempt(Numbers.Reader in, ApplicationKey application) throws IOException {
        return application.attempt((int) in.within(1, Integer.MAX_VALUE));
    }

    static void write(Numbers.Writer out, Resources size) {
        out.size(size.min(LARGEST));
    }

    static void write(Numbers.Writer out, AskKey key) {
        out.add(key.priority(), key.requestId());
    }

    static AskKey askKey(Numbers.Reader in) throws IOException {
        return new AskKey(integer(in), in.next());
    }

    static void write(Numbers.Writer out, LoanRequest.Bookmark read) {
        out.add(read.epoch(), read.bulletin());
    }

    static LoanRequest.Bookmark bookmark(Numbers.Reader in) throws IOException {
        return new LoanRequest.Bookmark(in.next(), in.next());
    }

    static void write(Numbers.Writer out, boolean flag) {
        out.add(flag ? 1 : 0);
    }

    static boolean flag(Numbers.Reader in) throws IOException {
        return in.within(0, 1) == 1;
    }

    static int integer(Numbers.Reader in) throws IOException {
        return (int) in.within(Integer.MIN_VALUE, Integer.MAX_VALUE);
    }

    static String name(Numbers.Reader in) throws IOException {
        String name = in.text();
        if (name.length() > Limits.NAME_CHARS) {
            throw new IOException("a name is longer than %d characters".formatted(Limits.NAME_CHARS));
        }
        return name;
    }

    static String words(Numbers.Reader in) throws IOException {
        return Limits.abridged(in.text(), Limits.CONTAINER_DIAGNOSTICS_CHARS);
    }

    static <E extends Enum<E>> E constant(Numbers.Reader in, E[] all) throws IOException {
        String name = name(in);
        return Arrays.stream(all)
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow(() -> new IOException("a state is unknown"));
    }
}
