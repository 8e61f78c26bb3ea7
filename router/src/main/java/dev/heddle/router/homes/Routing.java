package dev.heddle.router.homes;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.routing.Home;
import dev.heddle.cluster.routing.Wish;
import dev.heddle.router.members.Absent;
import dev.heddle.router.members.Answers;
import dev.heddle.router.members.Crew;
import dev.heddle.router.members.Member;
import dev.heddle.router.members.Members;
import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.store.homes.HomeStore;
import dev.heddle.yarn.rpc.Refusals;
import dev.heddle.yarn.wire.Ids;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetAllResourceTypeInfoRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetNewApplicationResponseProto;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Places applications and finds them. No method waits. What they return fails with {@link RefusedException}, {@link Absent},
 * {@link StoreException}, or what a member threw.
 */
public final class Routing {

    private static final Logger LOG = LoggerFactory.getLogger(Routing.class);
    private static final int THREADS = 32;
    private static final int REMEMBERED = 100_000;

    /** An application's home, and the member that it names. */
    public record Place(Home home, Member member) {}

    private final Members members;
    private final HomeStore store;
    private final Series series;
    private final Crew clerks = new Crew("store", THREADS);
    private final Crew placers = new Crew("placement", THREADS);

    /** A home never changes, so nothing here goes stale. */
    private final Map<ApplicationKey, Home> known = Collections.synchronizedMap(new LRUMap<>(REMEMBERED, 16));

    public Routing(Members members, HomeStore store) {
        this.members = members;
        this.store = store;
        this.series = new Series(store, members::stamps, System::currentTimeMillis);
    }

    /** With the largest container that any member allows. */
    public CompletableFuture<GetNewApplicationResponseProto> newApplication() {
        boolean anyAnswers = !members.all().stream().allMatch(Member::isSilent);
        return members.askAll(member -> member.isSilent() && anyAnswers
                        ? completedFuture(ResourceProto.getDefaultInstance())
                        : member.offer())
                .thenApply(Routing::largest)
                .thenCombine(
                        clerks.run(series::next),
                        (largest, id) -> GetNewApplicationResponseProto.newBuilder()
                                .setApplicationId(Ids.onWire(id))
                                .setMaximumCapability(largest)
                                .build());
    }

    private static ResourceProto largest(Answers<ResourceProto> offers) {
        Collection<ResourceProto> sizes = offers.given().values();
        if (sizes.stream().noneMatch(ResourceProto::hasMemory)) {
            throw new Absent(
                    offers.missing().orElse("No cluster answers."),
                    offers.silent().values().stream().anyMatch(Absent::isBrief));
        }
        Map<String, ResourceInformationProto> others = new LinkedHashMap<>();
        sizes.stream()
                .flatMap(size -> size.getResourceValueMapList().stream())
                .forEach(amount -> others.merge(
                        amount.getKey(),
                        amount,
                        BinaryOperator.maxBy(Comparator.comparing(ResourceInformationProto::getValue))));
        return ResourceProto.newBuilder()
                .setMemory(
                        sizes.stream().mapToLong(ResourceProto::getMemory).max().orElseThrow())
                .setVirtualCores(sizes.stream()
                        .mapToInt(ResourceProto::getVirtualCores)
                        .max()
                        .orElseThrow())
                .addAllResourceValueMap(others.values())
                .build();
    }

    /** Where a submission must go. It is stored when this completes, and every later call for the id gives the same. */
    public CompletableFuture<Place> place(ApplicationKey id, Wish wish) {
        return placers.run(() -> {
            series.requireRecent(id);
            Home home = store.settle(id, () -> choose(wish));
            if (!home.user().equals(wish.user())) {
                throw new RefusedException(
                        RefusedException.Code.CONFLICT, "%s is another user's. Ask for a new id.".formatted(id));
            }
            if (known.put(id, home) == null) {
                LOG.info("{} goes to cluster {}: {}", id, home.cluster(), home.reason());
            }
            return at(id, home);
        });
    }

    /** A home is for good, so a member gets one only if it has just answered this user. */
    private Home choose(Wish wish) {
        List<Member> all = members.all();
        List<Home> ranked = members.chooser()
                .rank(wish, all.stream().map(member -> member.candidate(wish)).toList());
        Map<String, Member> byName = all.stream().collect(toMap(Member::name, member -> member));
        Function<Home, Member> memberOf = home -> requireNonNull(byName.get(home.cluster()));
        Map<Boolean, List<Home>> bySilence = ranked.stream()
                .collect(Collectors.partitioningBy(home -> memberOf.apply(home).isSilent()));
        List<Absent> absent = new ArrayList<>();
        for (Home home :
                Stream.of(false, true).map(bySilence::get).flatMap(List::stream).toList()) {
            Member member = memberOf.apply(home);
            member.expect(wish.master());
            try {
                member.promptly(member.call(
                                wish.user(),
                                manager -> manager.getResourceTypeInfo(
                                        null, GetAllResourceTypeInfoRequestProto.getDefaultInstance())))
                        .join();
                boolean isSecondBest = !home.equals(ranked.get(0));
                return isSecondBest
                        ? new Home(
                                home.cluster(),
                                home.user(),
                                home.reason()
                                        + "; cluster %s did not answer"
                                                .formatted(ranked.get(0).cluster()))
                        : home;
            } catch (CompletionException e) {
                if (!(Refusals.unwrap(e) instanceof Absent silence)) {
                    throw e;
                }
                absent.add(silence);
            }
        }
        throw Absent.of(absent, "Nothing was submitted.");
    }

    /** An application that no router placed, or whose home is forgotten, is looked for in every member. */
    public CompletableFuture<Place> homeOf(ApplicationKey id) {
        Home remembered = known.get(id);
        return (remembered != null
                        ? completedFuture(remembered)
                        : clerks.run(() -> store.find(id))
                                .exceptionally(storeFails -> Optional.empty())
                                .thenCompose(stored -> stored.map(CompletableFuture::completedFuture)
                                        .orElseGet(() -> Search.among(members, id))))
                .thenApply(home -> {
                    if (remembered == null) {
                        known.put(id, home);
                    }
                    return at(id, home);
                });
    }

    /** The same, but empty where several members have the id, for a caller that may have named one of them. */
    public CompletableFuture<Optional<Place>> soleHomeOf(ApplicationKey id) {
        return homeOf(id)
                .thenApply(Optional::of)
                .exceptionallyCompose(failure -> Refusals.unwrap(failure) instanceof RefusedException refusal
                                && refusal.code() == RefusedException.Code.CONFLICT
                        ? completedFuture(Optional.empty())
                        : CompletableFuture.failedFuture(failure));
    }

    private Place at(ApplicationKey id, Home home) {
        return new Place(
                home,
                members.named(home.cluster())
                        .orElseThrow(() -> new Absent(
                                "%s is on cluster %s, which is no longer a member. Ask that cluster itself, or add it to heddle.clusters again."
                                        .formatted(id, home.cluster()),
                                false)));
    }
}
