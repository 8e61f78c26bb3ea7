package dev.heddle.fleet.provider;

import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.script.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;

/** Any cloud, through the site's own commands to list, add and remove machines. */
public final class CommandProvider implements Provider {
    private static final String PREFIX = "fleet.command.";

    private final Target target;
    private final Values values;
    private final Path folder;
    private final String ticket;
    private final Duration timeout;

    /** The commands run in the folder. The one that adds machines is to hand them the ticket. */
    public CommandProvider(Target target, Values values, Path folder, String ticket) {
        Stream.of("list", "add", "remove")
                .forEach(verb -> values.required(PREFIX + verb, "the command to %s machines".formatted(verb)));
        this.target = target;
        this.values = values;
        this.folder = folder;
        this.ticket = ticket;
        timeout = values.time(PREFIX + "timeout", Duration.ofMinutes(2));
    }

    @Override
    public List<Machine> list() {
        SortedMap<String, Machine> machines = new TreeMap<>();
        List<String> lines = run("list", Map.of()).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            if (!lines.get(i).isBlank()) {
                Machine machine = parse(lines.get(i), i + 1);
                if (machines.put(machine.id(), machine) != null || machines.size() > MAX_MACHINES) {
                    throw values.invalid(
                            PREFIX + "list",
                            "line %d of its output repeats an id, or passes the limit of %d machines."
                                    .formatted(i + 1, MAX_MACHINES));
                }
            }
        }
        return List.copyOf(machines.values());
    }

    @Override
    public void growTo(int size) {
        long missing = size
                - list().stream()
                        .filter(machine -> machine.state() != Machine.State.LEAVING)
                        .count();
        if (missing > 0) {
            run("add", Map.of("HEDDLE_COUNT", Long.toString(missing), "HEDDLE_TICKET", ticket));
        }
    }

    @Override
    public void remove(String id) {
        if (list().stream().anyMatch(machine -> machine.id().equals(id))) {
            run("remove", Map.of("HEDDLE_MACHINE", id));
        }
    }

    @Override
    public void keepAlive(String id) {
        if (values.text(PREFIX + "keep-alive").isPresent()
                && list().stream()
                        .anyMatch(machine -> machine.id().equals(id) && machine.state() == Machine.State.LEAVING)) {
            run("keep-alive", Map.of("HEDDLE_MACHINE", id));
        }
    }

    private Machine parse(String line, int number) {
        String[] words = StringUtils.split(line);
        Machine.State state = words.length < 2 ? null : EnumUtils.getEnumIgnoreCase(Machine.State.class, words[1]);
        if (state == null
                || words.length > 4
                || !Target.isName(words[0])
                || (words.length == 4 && !words[3].matches("\\d{1,11}"))) {
            throw values.invalid(
                    PREFIX + "list",
                    "line %d of its output is '%s'. Print: ID starting|running|leaving [ADDRESS [DEADLINE in seconds since 1970]]."
                            .formatted(number, StringUtils.abbreviate(line, 200)));
        }
        return new Machine(
                words[0],
                words.length > 2 ? words[2] : "",
                state,
                null,
                words.length > 3 ? Instant.ofEpochSecond(Long.parseLong(words[3])) : null);
    }

    private String run(String verb, Map<String, String> arguments) {
        Map<String, String> environment = new HashMap<>(Bundle.variables(values));
        environment.putAll(arguments);
        environment.put("HEDDLE_TARGET", target.toString());
        environment.put("HEDDLE_GROUP", target.groupName());
        return Script.shell(PREFIX + verb, values.required(PREFIX + verb, "a command"), folder, environment, timeout)
                .output();
    }
}
