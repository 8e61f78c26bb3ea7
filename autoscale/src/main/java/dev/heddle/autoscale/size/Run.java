package dev.heddle.autoscale.size;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.Role;
import java.util.List;
import java.util.Optional;

/** One application of a recurring job. It holds only the roles of which something was measured. */
public record Run(ApplicationKey application, long startedMillis, List<RoleUse> roles) {
    public Optional<RoleUse> of(Role role) {
        return roles.stream().filter(use -> use.role().equals(role)).findAny();
    }

    public Run withoutDays() {
        return new Run(
                application,
                startedMillis,
                roles.stream().map(RoleUse::withoutDays).toList());
    }
}
