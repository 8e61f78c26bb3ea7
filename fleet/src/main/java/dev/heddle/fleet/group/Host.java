package dev.heddle.fleet.group;

import dev.heddle.api.FleetView.State;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.orders.Departure;
import dev.heddle.fleet.orders.Report;
import dev.heddle.fleet.provider.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A machine, with what it has reported and been told.
 *
 * @param report null until it has sent one that can be trusted
 * @param problem why its report is not believed; empty if it is
 */
public record Host(
        Machine machine,
        @Nullable Report report,
        String problem,
        @Nullable Departure departure) {
    /** Some hosts, as a line of history calls them. */
    public static String naming(List<String> ids) {
        return ids.size() > 10 ? ids.size() + " machines" : String.join(", ", ids);
    }

    public String id() {
        return machine.id();
    }

    /** The host of its node's id, if it is an agent. */
    public String address() {
        return report == null ? machine.address() : report.address();
    }

    public boolean isLeaving() {
        return departure != null || machine.state() == Machine.State.LEAVING;
    }

    /** Whether it runs a version that passed validation, is healthy, and stays. */
    public boolean isReady() {
        return state() == State.READY;
    }

    public State state() {
        if (isLeaving()) {
            return State.LEAVING;
        }
        if (!problem.isEmpty()) {
            return State.SILENT;
        }
        if (report == null) {
            return State.STARTING;
        }
        if (report.activity() != Report.Activity.SETTLED) {
            return State.UPDATING;
        }
        if (report.running() == null) {
            return report.failure() == null ? State.IDLE : State.FAILED;
        }
        return report.sickness().isEmpty() ? State.READY : State.UNHEALTHY;
    }

    public @Nullable Release running() {
        return report == null ? null : report.running();
    }

    public String note() {
        List<String> notes = new ArrayList<>(List.of(departure == null ? "" : departure.reason(), problem));
        if (report != null) {
            notes.addAll(List.of(
                    report.sickness(),
                    report.note(),
                    report.failure() == null ? "" : report.failure().cause()));
        }
        return notes.stream().filter(note -> !note.isEmpty()).collect(Collectors.joining("; "));
    }

    /** Its report, unless that is missing or old. */
    Optional<Report> news() {
        return Optional.ofNullable(report).filter(unused -> problem.isEmpty());
    }
}
