package dev.heddle.scheduler;

import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.scheduler.resource.Estimates;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A copy of what a scheduler knows, from which another can be built. It is taken a few machines or applications at a time, so
 * its parts may be of slightly different moments.
 *
 * @param partitions whether each label is exclusive
 */
public record Sketch(Map<String, Boolean> partitions, List<OfMachine> machines, List<OfApplicant> applicants) {

    /** A machine, and what runs there. */
    public record OfMachine(
            String name,
            String host,
            String rack,
            boolean open,
            String partition,
            Resources capacity,
            Map<String, String> attributes,
            List<OfGrant> grants) {
        /** Call it on the scheduler's thread. What a gang holds back is left out, and is asked for again. */
        public static OfMachine copy(Machine machine) {
            return new OfMachine(
                    machine.name,
                    machine.host,
                    machine.rack,
                    machine.isOpen(),
                    machine.partition.name,
                    machine.capacity,
                    machine.attributes,
                    machine.grants.stream()
                            .filter(grant -> !grant.held)
                            .map(OfGrant::copy)
                            .toList());
        }
    }

    /** A container. */
    public record OfGrant(String applicant, String partition, Grant.Facts facts, long ageMillis) {
        private static OfGrant copy(Grant grant) {
            return new OfGrant(
                    grant.applicant().id,
                    grant.partition(),
                    new Grant.Facts(grant.key, grant.size, grant.devices, grant.tags, grant.master),
                    grant.seat.conditions.now - grant.grantedAt);
        }
    }

    /** An application, and what it waits for. */
    public record OfApplicant(
            Applicant.Terms terms,
            String queue,
            boolean admitted,
            boolean masterWaits,
            long gangAgeMillis,
            List<AskRow> asks,
            List<String> blacklist,
            Estimates estimates) {
        /** Call it on the scheduler's thread. */
        public static OfApplicant copy(Applicant applicant) {
            Applicant.Terms terms = applicant.terms;
            return new OfApplicant(
                    new Applicant.Terms(
                            terms.id(),
                            terms.user(),
                            terms.name(),
                            applicant.priority,
                            terms.master(),
                            applicant.home.name,
                            applicant.admitted && applicant.formation == null ? null : terms.gang(),
                            terms.gpuShare(),
                            null),
                    applicant.queue.path,
                    applicant.admitted,
                    applicant.masterAsk != null && applicant.masterAsk.count() > 0,
                    applicant.formation == null ? 0 : applicant.home.root.conditions.now - applicant.formation.beganAt,
                    applicant.asks.values().stream()
                            .filter(ask -> ask.growth == null)
                            .flatMap(OfApplicant::rows)
                            .toList(),
                    List.copyOf(applicant.blacklist),
                    applicant.estimates);
        }

        private static Stream<AskRow> rows(Ask ask) {
            int held = ask.applicant.formation == null ? 0 : ask.undelivered;
            return Stream.concat(Stream.of(ask.total), ask.places.values().stream())
                    .map(row -> new AskRow(
                            ask.key,
                            row.place,
                            ask.size,
                            row.count + (row == ask.total ? held : 0),
                            row.relax,
                            ask.seat.partition.name,
                            ask.tags,
                            ask.constraint));
        }
    }
}
