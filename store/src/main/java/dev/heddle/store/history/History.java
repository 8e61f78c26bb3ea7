package dev.heddle.store.history;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.view.ApplicationStatus;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.store.HistoryFormat;
import dev.heddle.store.StoreException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.SqlStatement;

/**
 * The tables of history. Any thread may call it, each on a connection of its own; a failure is a {@link StoreException}.
 *
 * <p>{@code heddle_entries} holds the entries. The other two are indexes in the order of {@link Position}:
 * {@code heddle_applications} has a row for each application, and {@code heddle_marks} one for each value of each of its facets.
 */
public final class History {
    public static final Duration READ_PATIENCE = Duration.ofSeconds(5);
    private static final Duration WRITE_PATIENCE = Duration.ofSeconds(60);
    private static final int EXPIRED_AT_ONCE = 1_000;
    private static final int MAX_SHELLS = 200;

    private static final String PLACE =
            "submitted BIGINT NOT NULL, stamp BIGINT NOT NULL, number INTEGER NOT NULL, ended BIGINT NOT NULL";
    private static final String AT_PLACE = "submitted = :submitted AND stamp = :stamp AND number = :number";

    private final Database database;
    private final HistoryFormat format;

    public History(Database database, HistoryFormat format) {
        this.database = database;
        this.format = format;
    }

    /** Makes the tables if there are none, and refuses a newer format. Call it first. */
    public void prepare() {
        change(sql -> {
            sql.execute("CREATE TABLE IF NOT EXISTS heddle_format (version INTEGER PRIMARY KEY)");
            Optional<Integer> version = sql.createQuery("SELECT version FROM heddle_format")
                    .mapTo(Integer.class)
                    .findOne();
            if (version.isPresent()) {
                HistoryFormat.requireKnown(version.get(), database.toString());
                return 0;
            }
            sql.execute(
                    "CREATE TABLE heddle_entries (stamp BIGINT NOT NULL, number INTEGER NOT NULL, kind TEXT NOT NULL, part TEXT NOT NULL,"
                            + " body BYTEA NOT NULL, PRIMARY KEY (stamp, number, kind, part))");
            sql.execute("CREATE TABLE heddle_applications (" + PLACE
                    + ", name TEXT NOT NULL, PRIMARY KEY (submitted, stamp, number))" + database.inKeyOrder());
            sql.execute("CREATE TABLE heddle_marks (mark BIGINT NOT NULL, " + PLACE
                    + ", PRIMARY KEY (mark, submitted, stamp, number))" + database.inKeyOrder());
            return sql.execute("INSERT INTO heddle_format VALUES (?)", HistoryFormat.VERSION);
        });
    }

    /** Writes all or nothing. A row replaces an earlier one in its place, but an application never replaces another that had its id. */
    public void write(List<HistoryFormat.Row> rows) {
        // PostgreSQL refuses a statement that changes one row twice.
        Map<List<Object>, HistoryFormat.Row> latest = new LinkedHashMap<>();
        rows.forEach(row -> latest.put(List.of(row.application(), row.kind(), row.part()), row));
        change(sql -> {
            PreparedBatch entries =
                    sql.prepareBatch("INSERT INTO heddle_entries VALUES (:stamp, :number, :kind, :part, :body)"
                            + " ON CONFLICT (stamp, number, kind, part) DO UPDATE SET body = excluded.body");
            PreparedBatch applications = sql.prepareBatch(
                    "INSERT INTO heddle_applications VALUES (:submitted, :stamp, :number, :ended, :name) ON CONFLICT DO NOTHING");
            PreparedBatch marks = sql.prepareBatch(
                    "INSERT INTO heddle_marks VALUES (:mark, :submitted, :stamp, :number, :ended) ON CONFLICT DO NOTHING");
            Set<ApplicationKey> taken = takenIds(sql, List.copyOf(latest.values()));
            for (HistoryFormat.Row row : latest.values()) {
                if (taken.contains(row.application())) {
                    continue;
                }
                at(entries, row.application())
                        .bind("kind", row.kind())
                        .bind("part", row.part())
                        .bind("body", row.body().array())
                        .add();
                if (row.kind().equals(HistoryFormat.APPLICATION)) {
                    ApplicationStatus status =
                            format.application(row.body().array()).status();
                    long ended = status.stored().endedMillis();
                    at(applications, status)
                            .bind("ended", ended)
                            .bind(
                                    "name",
                                    Search.folded(status.stored().submission().name()))
                            .add();
                    marksOf(status)
                            .forEach(mark -> at(marks, status)
                                    .bind("ended", ended)
                                    .bind("mark", mark)
                                    .add());
                }
            }
            return execute(entries, applications, marks);
        });
    }

    /** The manager refuses an id that history has, but cannot while history is away. */
    private Set<ApplicationKey> takenIds(Handle sql, List<HistoryFormat.Row> rows) {
        Map<ApplicationKey, Position> coming = rows.stream()
                .filter(row -> row.kind().equals(HistoryFormat.APPLICATION))
                .collect(toMap(
                        HistoryFormat.Row::application,
                        row -> Position.of(
                                format.application(row.body().array()).status())));
        Set<ApplicationKey> taken = new HashSet<>();
        coming.keySet().stream()
                .collect(groupingBy(
                        ApplicationKey::clusterTimestamp,
                        Collectors.mapping(id -> String.valueOf(id.number()), joining(", "))))
                .forEach((stamp, numbers) -> sql.createQuery(
                                "SELECT body FROM heddle_entries WHERE stamp = :stamp AND number IN (%s) AND kind = :kind"
                                        .formatted(numbers))
                        .bind("stamp", stamp)
                        .bind("kind", HistoryFormat.APPLICATION)
                        .map((row, context) ->
                                Position.of(format.application(row.getBytes(1)).status()))
                        .filter(stored -> !stored.equals(coming.get(stored.id())))
                        .forEach(stored -> taken.add(stored.id())));
        return taken;
    }

    /** Deletes some of the applications that ended before the time, and says whether there may be more. */
    public boolean expire(long beforeMillis) {
        return change(sql -> {
            List<ApplicationStatus> expired = sql.createQuery(PageQuery.withBodies(
                            "SELECT stamp, number FROM heddle_applications WHERE submitted < :time AND ended < :time ORDER BY submitted LIMIT "
                                    + EXPIRED_AT_ONCE))
                    .bind("time", beforeMillis)
                    .map((row, context) -> format.application(row.getBytes(1)).status())
                    .list();
            PreparedBatch entries =
                    sql.prepareBatch("DELETE FROM heddle_entries WHERE stamp = :stamp AND number = :number");
            PreparedBatch applications = sql.prepareBatch("DELETE FROM heddle_applications WHERE " + AT_PLACE);
            PreparedBatch marks = sql.prepareBatch("DELETE FROM heddle_marks WHERE mark = :mark AND " + AT_PLACE);
            for (ApplicationStatus status : expired) {
                at(entries, status.id()).add();
                at(applications, status).add();
                marksOf(status)
                        .forEach(mark -> at(marks, status).bind("mark", mark).add());
            }
            execute(entries, applications, marks);
            return expired.size() == EXPIRED_AT_ONCE;
        });
    }

    public Optional<Entry.Application> application(ApplicationKey id) {
        return entries(id, HistoryFormat.APPLICATION, 1, format::application).stream()
                .findAny();
    }

    /** Of the ids with this cluster timestamp; zero if there is none. */
    public int highestNumber(long stamp) {
        return use(
                READ_PATIENCE,
                sql -> sql.createQuery("SELECT coalesce(max(number), 0) FROM heddle_entries WHERE stamp = :stamp")
                        .bind("stamp", stamp)
                        .mapTo(Integer.class)
                        .one());
    }

    /** In no order. One may be there twice. */
    public List<EndedContainer> containers(ApplicationKey id) {
        return entries(id, HistoryFormat.CONTAINERS, Integer.MAX_VALUE, format::containers).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** The latest, oldest first. */
    public List<Entry.Shell> shells(ApplicationKey id) {
        return entries(id, HistoryFormat.SHELL, MAX_SHELLS, format::shell).stream()
                .sorted(Comparator.comparingLong(Entry.Shell::atMillis))
                .toList();
    }

    /** The first matches below a position, newest first. */
    public List<Entry.Application> page(Search search, Position below, int limit) {
        return use(READ_PATIENCE, sql -> new PageQuery(sql, format, search, below, limit).run());
    }

    private <T> List<T> entries(ApplicationKey id, String kind, int limit, Function<byte[], T> decode) {
        return use(
                READ_PATIENCE,
                sql -> at(
                                sql.createQuery(
                                        "SELECT body FROM heddle_entries WHERE stamp = :stamp AND number = :number AND kind = :kind ORDER BY part DESC LIMIT "
                                                + limit),
                                id)
                        .bind("kind", kind)
                        .map((row, context) -> decode.apply(row.getBytes(1)))
                        .list());
    }

    private static LongStream marksOf(ApplicationStatus status) {
        return Stream.of(Facet.values()).flatMapToLong(facet -> facet.of(status).mapToLong(facet::mark));
    }

    private static <S extends SqlStatement<S>> S at(S statement, ApplicationKey id) {
        return statement.bind("stamp", id.clusterTimestamp()).bind("number", id.number());
    }

    private static PreparedBatch at(PreparedBatch batch, ApplicationStatus status) {
        return at(batch, status.id()).bind("submitted", status.stored().submittedMillis());
    }

    private static int execute(PreparedBatch... batches) {
        return Stream.of(batches)
                .filter(batch -> batch.size() > 0)
                .mapToInt(batch -> batch.execute().length)
                .sum();
    }

    private <T> T change(Function<Handle, T> work) {
        return use(WRITE_PATIENCE, sql -> sql.inTransaction(work::apply));
    }

    private <T> T use(Duration patience, Function<Handle, T> work) {
        try (Handle sql = database.open(patience)) {
            return work.apply(sql);
        } catch (JdbiException | IllegalArgumentException e) {
            // The driver quotes a URL that it cannot parse.
            String cause = StoreException.causeOf(e)
                    .replace(database.url(), database.toString())
                    .lines()
                    .findFirst()
                    .orElse("");
            throw new StoreException(
                    "The history in %s cannot be used: %s. Mend the database, or heddle.history.url."
                            .formatted(database, cause),
                    null);
        }
    }
}
