package dev.heddle.fleet.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.autoscale.group.Bounds;
import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.config.Value;
import dev.heddle.fleet.config.Values;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScaleSettingsTest {
    private static ScaleSettings read(String... lines) {
        SortedMap<String, Value> all = new TreeMap<>();
        Stream.of(lines)
                .map(line -> line.split("="))
                .forEach(pair -> all.put("fleet.scale." + pair[0], new Value(pair[1], "values.yaml", all.size() + 1)));
        return ScaleSettings.read(new Values(all));
    }

    @Test
    void schedulesGoByTheirZoneAndMayPassMidnight() {
        ScaleSettings settings = read(
                "min=1",
                "max=10",
                "schedule.office.days=Mon-Fri",
                "schedule.office.hours=8:00-18:00",
                "schedule.office.zone=Europe/Paris",
                "schedule.office.min=20",
                "schedule.night.days=friday, sat",
                "schedule.night.hours=22:00-06:00",
                "schedule.night.max=0");
        // The third of July 2026 is a Friday.
        assertThat(Stream.of("03T05:59", "03T06:00", "03T16:00", "03T22:00", "04T07:00", "05T05:59", "05T22:00")
                        .map(time -> settings.bounds(Instant.parse("2026-07-" + time + ":00Z"))))
                .containsExactly(
                        new Bounds(1, 10),
                        new Bounds(20, 20),
                        new Bounds(1, 10),
                        new Bounds(0, 0),
                        new Bounds(1, 10),
                        new Bounds(0, 0),
                        new Bounds(1, 10));
    }

    @Test
    void aMistakeIsRefusedWithItsLine() {
        assertThatThrownBy(() -> read("min=1")).hasMessageContaining("No layer sets fleet.scale.max");
        for (String wrong : List.of(
                "min=5", "interval=1h", "schedule.a.days=mo-fr", "schedule.a.hours=9am", "schedule.a.zone=Mars")) {
            assertThatThrownBy(() -> read("max=4", wrong))
                    .isInstanceOf(FleetException.class)
                    .hasMessageContaining("values.yaml:2: fleet.scale." + wrong);
        }
    }
}
