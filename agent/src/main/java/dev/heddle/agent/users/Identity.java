package dev.heddle.agent.users;

import static java.util.stream.Collectors.joining;

import dev.heddle.agent.tools.KernelFile;
import java.util.List;

/** A user as the kernel knows one. */
public record Identity(int uid, int gid, List<Integer> groups) {
    static final Identity ROOT = new Identity(0, 0, List.of());

    /** Owns the public cache. No account has this id, so it can read only what everybody can. */
    static final Identity PUBLIC = new Identity(65_533, 65_533, List.of());

    public static Identity ofAgent() {
        String status = KernelFile.read("/proc/self/status");
        return new Identity(
                (int) KernelFile.number(status, "Uid:").orElseThrow(),
                (int) KernelFile.number(status, "Gid:").orElseThrow(),
                List.of());
    }

    /** The start of a command that runs the rest as this user, for good. */
    List<String> becoming() {
        return List.of(
                "setpriv",
                "--reuid=" + uid,
                "--regid=" + gid,
                groups.isEmpty()
                        ? "--clear-groups"
                        : groups.stream().map(String::valueOf).collect(joining(",", "--groups=", "")),
                "--inh-caps=-all",
                "--");
    }
}
