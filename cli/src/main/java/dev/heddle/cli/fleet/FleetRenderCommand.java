package dev.heddle.cli.fleet;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.config.FleetKeys;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "render", description = "Show a target's values and where each is set, or how two targets differ.")
final class FleetRenderCommand implements Callable<Integer> {
    @Mixin
    FleetOption config = new FleetOption();

    @Option(names = "--target", required = true, paramLabel = "TARGET", description = FleetOption.TARGET)
    String target = "";

    @Option(names = "--compare", paramLabel = "TARGET", description = "Show only what differs in this other target.")
    @Nullable
    String other;

    @Option(
            names = "--package",
            paramLabel = "SOURCE",
            description = "Add this package's own values, and fill in its templates.")
    @Nullable
    Path source;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    record Rendering(
            SortedMap<String, Value> values,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) SortedMap<String, String> files) {}

    /** A side that does not set the key is null. */
    record Difference(@Nullable Value target, @Nullable Value other) {}

    record Comparison(SortedMap<String, Difference> differences, List<String> files) {}

    @Override
    public Integer call() throws IOException {
        Rendering rendering = render(target);
        if (other == null) {
            show(rendering);
        } else {
            show(compare(rendering, render(other)), other);
        }
        return 0;
    }

    private Rendering render(String name) throws IOException {
        Layers layers = config.layers();
        Target found = layers.find(name);
        if (source == null) {
            return new Rendering(FleetKeys.checkLayers(layers.values(found)).all(), new TreeMap<>());
        }
        Bundle bundle = Bundle.in(source);
        Values values = bundle.checkedValues(layers, found);
        return new Rendering(values.all(), bundle.fillTemplates(values, found));
    }

    private static Comparison compare(Rendering one, Rendering two) {
        SortedMap<String, Difference> differences = new TreeMap<>();
        Stream.concat(one.values().keySet().stream(), two.values().keySet().stream())
                .forEach(key -> {
                    Value left = one.values().get(key);
                    Value right = two.values().get(key);
                    if (left == null || right == null || !left.value().equals(right.value())) {
                        differences.put(key, new Difference(left, right));
                    }
                });
        return new Comparison(
                differences,
                one.files().keySet().stream()
                        .filter(file -> !Objects.equals(
                                one.files().get(file), two.files().get(file)))
                        .toList());
    }

    private void show(Rendering rendering) {
        if (json) {
            Terminal.OUT.printJson(rendering);
            return;
        }
        Table table = new Table().row("KEY", "VALUE", "FROM");
        rendering.values().forEach((key, value) -> table.row(key, value.value(), value.place()));
        table.printTo(Terminal.OUT);
        rendering
                .files()
                .forEach((file, text) ->
                        Terminal.OUT.println("\n==> %s\n%s".formatted(Escapes.oneLine(file), text.stripTrailing())));
    }

    private void show(Comparison comparison, String otherName) {
        if (json) {
            Terminal.OUT.printJson(comparison);
            return;
        }
        Table table = new Table().row("KEY", "TARGET", "VALUE", "FROM");
        comparison.differences().forEach((key, difference) -> {
            addRow(table, key, target, difference.target());
            addRow(table, key, otherName, difference.other());
        });
        if (comparison.differences().isEmpty()) {
            Terminal.OUT.println("The two have the same values.");
        } else {
            table.printTo(Terminal.OUT);
        }
        comparison.files().forEach(file -> Terminal.OUT.println("Differs: " + Escapes.oneLine(file)));
    }

    private static void addRow(Table table, String key, String name, @Nullable Value value) {
        table.row(key, name, value == null ? "" : value.value(), value == null ? "not set" : value.place());
    }
}
