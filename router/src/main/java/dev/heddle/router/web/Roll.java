package dev.heddle.router.web;

import dev.heddle.api.Management;
import dev.heddle.api.merge.Fan;
import dev.heddle.router.members.Member;
import dev.heddle.router.members.Members;
import dev.heddle.yarn.security.Audit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The way to each of the present members. Any thread may call it. */
final class Roll {
    private final Members members;
    private final Path tokens;
    private final Duration deadline;
    private final Map<Member, Approach> approaches = new ConcurrentHashMap<>();

    /** @param tokens the folder of the access tokens by which the router speaks for its callers */
    Roll(Members members, Path tokens, Duration deadline) {
        this.members = members;
        this.tokens = tokens;
        this.deadline = deadline;
    }

    /** For one request. It asks nobody yet. */
    Fan<Management> fanFor(Audit.Who caller) {
        List<Member> present = members.all();
        approaches.keySet().retainAll(present);
        return new Fan<>(
                present.stream()
                        .map(this::approach)
                        .map(approach -> new Fan.Part<>(approach.name(), () -> approach.as(caller), approach.threads()))
                        .toList(),
                deadline);
    }

    Approach approach(Member member) {
        return approaches.computeIfAbsent(
                member, same -> new Approach(member, tokens.resolve(member.name() + ".token")));
    }
}
