package dev.heddle.acceptance.fuzz;

import static dev.heddle.acceptance.fuzz.Hidden.call;
import static dev.heddle.acceptance.fuzz.Target.text;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.AppSpec;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.bundle.ServiceProbes;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.config.ValuesFile;
import dev.heddle.fleet.provider.CommandProvider;
import dev.heddle.fleet.trust.Ticket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** The fleet's files. Probes and commands are read, and never run. */
final class FleetTargets {
    private static final String VALUES = """
            base: &base {heap: -Xmx4G, list: [a, "b\\n"]}
            jvm:
              <<: *base
              heap: |
                two lines
            word: 1.10
            fleet.command: {list: a, add: b, remove: c}
            """;

    private static final String SETTINGS = """
            max: 9
            min: 0
            interval: 500ms
            metric: http://$HEDDLE_HOST_ADDRESS:80/load
            target: 1.5
            schedule.night: {days: 'mon-fri,sun', hours: 22:00-06:00, zone: Europe/Paris, min: 2}
            """;

    private static final String APPSPEC = """
            version: 0.0
            os: linux
            files: [{source: conf, destination: /etc/a}]
            file_exists_behavior: RETAIN
            permissions: [{object: /etc/a, pattern: "*.x", except: ["[ab]"], owner: a, mode: 644, type: [file]}]
            hooks:
              ApplicationStart: [{location: start, timeout: 9, runas: a}]
            """;

    private static final List<String> KINDS = List.of("xml", "properties", "json", "txt");

    private final Path folder;
    private final Values values;
    private final CommandProvider provider;

    FleetTargets(Path folder) throws IOException {
        this.folder = folder;
        values = values(VALUES);
        provider = new CommandProvider(dev.heddle.fleet.config.Target.parse("a/b/c/d"), values, folder, "");
    }

    List<Target> all() {
        Class<FleetException> refusal = FleetException.class;
        return List.of(
                Target.of(
                        "fleet-values",
                        refusal,
                        input -> Bundle.variables(ValuesFile.read(write(input), "values")),
                        VALUES),
                Target.of(
                        "fleet-scale",
                        refusal,
                        this::scale,
                        SETTINGS,
                        "max: 2\nstart-up: 1m\nhorizon: 0\npartition: gpu\n"),
                Target.of("fleet-rollout", refusal, this::rollout, """
                        fleet.rollout: {batch: 25%, timeout: 2h}
                        fleet.drain: {by: probes, start: 'PUT http://a.invalid:1/s "OFF"', busy: ls, timeout: 9}
                        """),
                Target.of("fleet-appspec", refusal, input -> AppSpec.read(write(input), "appspec"), APPSPEC),
                Target.of(
                        "fleet-template",
                        refusal,
                        this::template,
                        "0<a>{{jvm.*}}{{ word }}</a>",
                        "2{\"a\": \"\\\"{{jvm.heap}}\", \"b\": {{word}}}",
                        "3\\{{ {{word}}"),
                Target.of(
                        "fleet-machine",
                        refusal,
                        input -> call(provider, "parse", text(input), 1),
                        "i-1 leaving 10.0.0.1 1700000000"),
                Target.of(
                        "fleet-ticket",
                        refusal,
                        input -> Ticket.read(write(input)).values(),
                        """
                        {"format":1,"target":{"site":"a","stage":"b","service":"c","cluster":"d"},\
                        "publicKey":"k","secret":"s","settings":{"fleet.poll":"1s"}}"""));
    }

    private void scale(byte[] input) throws IOException {
        Values read = values("fleet.scale:\n" + text(input).indent(2));
        call(call("fleet.controller.ScaleSettings", "read", read), "bounds", Instant.EPOCH);
        call("fleet.controller.Gauge", "of", read, folder, (Supplier<?>) () -> null);
    }

    private void rollout(byte[] input) throws IOException {
        Values read = values(text(input));
        Duration drain = ServiceProbes.read(read).timeout();
        call("fleet.group.Rollouts", "read", read, drain);
    }

    /** The first byte chooses the kind of file. */
    private void template(byte[] input) throws ReflectiveOperationException {
        String text = text(input);
        if (!text.isEmpty()) {
            String name = "a.%s.template".formatted(KINDS.get(text.charAt(0) % KINDS.size()));
            call(Hidden.make("fleet.bundle.Template", name, text.substring(1)), "fill", values);
        }
    }

    private Values values(String yaml) throws IOException {
        return ValuesFile.read(Files.writeString(folder.resolve("fleet-file"), yaml), "values");
    }

    private Path write(byte[] input) throws IOException {
        return Files.write(folder.resolve("fleet-file"), input);
    }
}
