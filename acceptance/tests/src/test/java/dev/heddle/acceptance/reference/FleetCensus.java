package dev.heddle.acceptance.reference;

import dev.heddle.api.Operations;
import dev.heddle.fleet.Fleet;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.controller.Reconciler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What the fleet's commands and its controller ask of their values. They are only set up, so no provider is called. */
final class FleetCensus implements Values.Witness {
    private static final Target TARGET = Target.parse("site/stage/service/cluster");
    private static final List<String> FLEETS = List.of("""
            fleet:
              scale: {max: 1, schedule: {chosen: {min: 1}}}
            """, """
            fleet:
              provider: command
              command: {list: "true", add: "true", remove: "true", keep-alive: "true"}
              scale: {max: 1, metric: "true", target: 1}
            """, """
            fleet:
              provider: aws
              aws: {region: eu-west-1, endpoint: "http://127.0.0.1:1"}
              scale: {max: 1}
            """);

    /** A default may follow another key, so a key can have several. */
    final SortedMap<String, Set<Object>> defaults = new TreeMap<>();

    /** Of the keys that are more than text. */
    final Map<String, String> forms = new HashMap<>();

    final Callers callers = new Callers(Values.class.getName());

    static FleetCensus take(Path scratch) throws IOException {
        Supplier<Operations> noManager = () -> {
            throw new AssertionError("Reading settings needs no manager");
        };
        FleetCensus census = new FleetCensus();
        for (String values : FLEETS) {
            Path folder = Files.createTempDirectory(scratch, "fleet");
            Files.createDirectories(folder.resolve(TARGET.toString()));
            Files.writeString(folder.resolve(Layers.FILE), values);
            Fleet fleet = new Fleet(new Layers(folder, "fleet", census), scratch);
            fleet.poll();
            new Reconciler(
                    fleet.group(TARGET, noManager), null, folder, noManager, Reconciler.Clocks.SYSTEM, line -> {});
        }
        return census;
    }

    @Override
    public void note(String key, String form, Object usual) {
        Set<Object> known = defaults.computeIfAbsent(key, same -> new LinkedHashSet<>());
        if (!usual.equals("")) {
            known.add(usual);
        }
        if (!form.equals(TEXT)) {
            forms.put(key, form);
        }
        callers.note();
    }
}
