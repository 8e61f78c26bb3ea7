package dev.heddle.scheduler.resource;

import dev.heddle.scheduler.ask.Role;
import java.util.Map;

/** The memory and cores that an application's containers are thought to need. A role that is not named needs what it asks. */
public record Estimates(Map<Role, Resources> byRole) {
    public static final Estimates NONE = new Estimates(Map.of());

    /** Never more than was granted. */
    public Resources charge(Role role, Resources granted) {
        Resources need = byRole.get(role);
        return need == null
                ? granted
                : granted.with(Resources.MEMORY, Math.min(granted.memoryMib(), need.memoryMib()))
                        .with(Resources.CORES, Math.min(granted.milliCores(), need.milliCores()));
    }
}
