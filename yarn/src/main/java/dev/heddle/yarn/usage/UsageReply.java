package dev.heddle.yarn.usage;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.yarn.wire.Numbers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;

/** The memory and cores that the books hold for each container of a report, where that is less than it was granted. */
public record UsageReply(Map<ContainerKey, Resources> charges) {
    public BytesValue encode() {
        Numbers.Writer out = new Numbers.Writer().add(charges.size());
        charges.forEach((container, charge) -> out.container(container).size(charge));
        return out.finish();
    }

    public static UsageReply decode(BytesValue bytes) throws IOException {
        Numbers.Reader in = new Numbers.Reader(bytes);
        Map<ContainerKey, Resources> charges = new HashMap<>();
        for (long left = in.within(0, UsageReport.MAX_READINGS); left > 0; left--) {
            charges.put(in.container(), in.size());
        }
        return new UsageReply(charges);
    }
}
