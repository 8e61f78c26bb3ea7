package dev.heddle.agent.isolation;

import static java.util.stream.Collectors.joining;

import dev.heddle.agent.state.Fields;
import dev.heddle.agent.tools.KernelFile;
import java.util.List;

/**
 * What one container holds of the machine. It is stored, so that the next agent gives none of it to another.
 *
 * @param trafficClass zero for none
 */
record Holding(String container, boolean inImage, List<Numa.Part> numa, List<Integer> gpus, int trafficClass) {
    static Holding nothing(String container) {
        return new Holding(container, false, List.of(), List.of(), 0);
    }

    Holding on(List<Numa.Part> parts) {
        return new Holding(container, inImage, parts, gpus, trafficClass);
    }

    Fields toFields() {
        Fields fields = new Fields()
                .with("container", container)
                .with("image", inImage ? 1 : 0)
                .with("gpus", gpus.stream().map(String::valueOf).collect(joining(",")))
                .with("class", trafficClass);
        numa.forEach(part -> fields.with(
                "numa." + part.node(),
                new Fields().with("mb", part.memoryMb()).with("cores", Double.toString(part.cores()))));
        return fields;
    }

    static Holding from(Fields fields) {
        return new Holding(
                fields.text("container"),
                fields.integer("image") == 1,
                fields.group("numa").groups().entrySet().stream()
                        .map(part -> new Numa.Part(
                                Integer.parseInt(part.getKey()),
                                part.getValue().number("mb"),
                                Double.parseDouble(part.getValue().text("cores"))))
                        .toList(),
                KernelFile.members(fields.text("gpus")).stream().boxed().toList(),
                fields.integer("class"));
    }
}
