package dev.heddle.store;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Durable.AttemptRecord;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.store.history.Entry;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The stored form of history's entries, the same in the spool and in any database. */
public final class HistoryFormat {
    /** Rises with any change to this class's output, to the tables or to the facets. Every earlier version must still be read. */
    public static final int VERSION = 1;

    public static final String APPLICATION = "application";
    public static final String CONTAINERS = "containers";
    public static final String SHELL = "shell";

    private static final int REFUSAL_PLACES = 64;

    /**
     * An entry in its place.
     *
     * @param part tells it from the application's other entries of its kind
     */
    public record Row(ApplicationKey application, String kind, String part, ByteBuffer body) {}

    private final Format records;

    public HistoryFormat(ResourceTypes types) {
        records = new Format(types);
    }

    public Row encode(Entry entry) {
        Encoder out = new Encoder();
        if (entry instanceof Entry.Application application) {
            ApplicationStatus status = application.status();
            out.text(application.viewers()).list(status.attempts(), attempt -> records.write(out, attempt));
            records.write(out, status.stored());
            return row(entry, APPLICATION, "", out);
        } else if (entry instanceof Entry.Containers containers) {
            write(out, containers.ended());
            return row(entry, CONTAINERS, containers.ended().get(0).info().id().toString(), out);
        }
        Entry.Shell shell = (Entry.Shell) entry;
        write(out, shell.container())
                .text(shell.user())
                .text(shell.from())
                .number(shell.atMillis())
                .text(shell.refusal());
        // Anybody can be refused, as often as they like, so refusals share a few places.
        return row(
                entry,
                SHELL,
                shell.refusal().isEmpty()
                        ? shell.atMillis() + " " + shell.container() + " "
                                + shell.user().hashCode()
                        : "refused " + Math.floorMod(shell.user().hashCode(), REFUSAL_PLACES),
                out);
    }

    private static Row row(Entry entry, String kind, String part, Encoder out) {
        return new Row(entry.id(), kind, part, ByteBuffer.wrap(out.finish()));
    }

    /** Like the other readers, it throws {@link IllegalArgumentException} for a damaged body. */
    public Entry.Application application(byte[] body) {
        Decoder in = new Decoder(body);
        String viewers = in.text();
        List<AttemptRecord> attempts = in.list(() -> records.attempt(in));
        return new Entry.Application(ApplicationStatus.ended(records.application(in), attempts), viewers);
    }

    /** Few nodes and sizes recur among many containers, so each is written once. */
    private void write(Encoder out, List<EndedContainer> containers) {
        Map<NodeAddress, Integer> nodes = numbered(containers, ContainerInfo::node);
        Map<Resources, Integer> sizes = numbered(containers, ContainerInfo::size);
        out.list(nodes.keySet(), node -> Format.write(out, node))
                .list(sizes.keySet(), size -> records.write(out, size));
        out.list(containers, ended -> {
            ContainerInfo info = ended.info();
            write(out, info.id())
                    .number(requireNonNull(nodes.get(info.node())))
                    .number(requireNonNull(sizes.get(info.size())));
            out.number(info.ask().priority())
                    .number(info.ask().requestId())
                    .text(info.partition())
                    .flag(info.master())
                    .number(info.createdMillis());
            out.number(ended.exit().status()).text(ended.exit().diagnostics()).number(ended.endedMillis());
        });
    }

    private static <T> Map<T, Integer> numbered(List<EndedContainer> containers, Function<ContainerInfo, T> field) {
        Map<T, Integer> numbers = new LinkedHashMap<>();
        containers.forEach(ended -> numbers.putIfAbsent(field.apply(ended.info()), numbers.size()));
        return numbers;
    }

    /** Their tags and devices are not kept. */
    public List<EndedContainer> containers(byte[] body) {
        Decoder in = new Decoder(body);
        List<NodeAddress> nodes = in.list(() -> Format.node(in));
        List<Resources> sizes = in.list(() -> records.resources(in));
        return in.list(() -> {
            ContainerKey id = container(in);
            NodeAddress node = in.oneOf(nodes);
            Resources size = in.oneOf(sizes);
            return new EndedContainer(
                    new ContainerInfo(
                            id,
                            node,
                            new AskKey(in.integer(), in.number()),
                            size,
                            in.text(),
                            List.of(),
                            List.of(),
                            in.flag(),
                            in.number(),
                            0),
                    new Exit(id, in.integer(), in.text()),
                    in.number());
        });
    }

    public Entry.Shell shell(byte[] body) {
        Decoder in = new Decoder(body);
        return new Entry.Shell(container(in), in.text(), in.text(), in.number(), in.text());
    }

    private static Encoder write(Encoder out, ContainerKey id) {
        return Format.write(out, id.application()).number(id.attempt().number()).number(id.number());
    }

    private static ContainerKey container(Decoder in) {
        return new ContainerKey(Format.applicationKey(in).attempt(in.integer()), in.number());
    }

    /** One file of the spool. */
    public static byte[] bundle(List<Row> rows) {
        Encoder out = new Encoder().number(VERSION);
        return out.list(
                        rows,
                        row -> Format.write(out, row.application())
                                .text(row.kind())
                                .text(row.part())
                                .bytes(row.body()))
                .finish();
    }

    /** Throws {@link IllegalArgumentException} for a damaged file, and {@link StoreException} for a newer one. */
    public static List<Row> unbundle(byte[] bundle, String place) {
        Decoder in = new Decoder(bundle);
        requireKnown(in.integer(), place);
        return in.list(() -> new Row(Format.applicationKey(in), in.text(), in.text(), in.bytes()));
    }

    public static void requireKnown(int version, String place) {
        if (version > VERSION) {
            throw new StoreException(
                    "The history in %s has format %d, and this Heddle reads up to format %d. It has not been changed. Run the newer Heddle that wrote it, or move it away."
                            .formatted(place, version, VERSION),
                    null);
        }
    }
}
