package dev.heddle.autoscale.size;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Role;
import java.util.List;
import java.util.Optional;

/**
 * One application of a recurring job. It holds only the roles of which something was measured.
 *
 * @param whole whether it shows all that the job needs. One that failed early, or was seen only in part, does not.
 */
public record Run(ApplicationKey application, long startedMillis, boolean whole, List<RoleUse> roles) {
    public Optional<RoleUse> of(Role role) {
        return roles.stream().filter(use -> use.role().equals(role)).findAny();
    }

    public Run withoutDays() {
        return new Run(
                application,
                startedMillis,
                whole,
                roles.stream().map(RoleUse::withoutDays).toList());
    }
}
