package dev.heddle.yarn.usage;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.wire.Numbers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;

/** The latest reading of each container that runs on a node, and the last word on each that has ended since its last report. */
public record UsageReport(NodeKey node, List<Reading> readings) {
    public static final int MAX_READINGS = 20_000;

    /** In the order of their numbers on the wire. */
    private static final List<Stage> STAGES = List.of(Stage.RUNNING, Stage.ENDED, Stage.CUT_SHORT);

    /** Where a container stood at a reading. */
    public enum Stage {
        RUNNING,
        ENDED,
        /** It was killed for its memory, or gave way. */
        CUT_SHORT
    }

    /**
     * One container.
     *
     * @param granted its memory and cores
     * @param peakMib since it started
     */
    public record Reading(ContainerKey container, Role role, Resources granted, Stage stage, long peakMib, Use use) {}

    public BytesValue encode() {
        Numbers.Writer out = new Numbers.Writer().text(node.host()).add(node.port(), readings.size());
        for (Reading reading : readings) {
            Use use = reading.use();
            out.container(reading.container())
                    .add(reading.role().master() ? 1 : 0, reading.role().priority())
                    .size(reading.granted());
            out.add(STAGES.indexOf(reading.stage()), reading.peakMib());
            out.add(
                    use.memoryMib(),
                    use.milliCores(),
                    use.diskRead(),
                    use.diskWrite(),
                    use.networkIn(),
                    use.networkOut());
        }
        return out.finish();
    }

    public static UsageReport decode(BytesValue bytes) throws IOException {
        Numbers.Reader in = new Numbers.Reader(bytes);
        NodeKey node = new NodeKey(in.text(), (int) in.next());
        List<Reading> readings = new ArrayList<>();
        for (long left = in.within(0, MAX_READINGS); left > 0; left--) {
            readings.add(new Reading(
                    in.container(),
                    Role.of(in.next() == 1, (int) in.next()),
                    in.size(),
                    STAGES.get((int) in.within(0, STAGES.size() - 1)),
                    figure(in),
                    new Use(figure(in), figure(in), figure(in), figure(in), figure(in), figure(in))));
        }
        return new UsageReport(node, readings);
    }

    private static long figure(Numbers.Reader in) throws IOException {
        return in.within(Use.UNKNOWN, Numbers.MAX_FIGURE);
    }
}
