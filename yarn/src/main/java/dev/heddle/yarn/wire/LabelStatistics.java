package dev.heddle.yarn.wire;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.Optional;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueConfigurationsMapProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStatisticsProto;

/**
 * A queue's room and backlog on one label's nodes, which the router needs. YARN's report has them only for nodes with no label, so they
 * travel in a field that its clients do not know and skip.
 */
public final class LabelStatistics {
    /** Far above YARN's own. A form that an older reader would misread takes the next number. */
    private static final int FIELD = 1001;

    private LabelStatistics() {}

    static QueueConfigurationsMapProto.Builder add(QueueStatus.Usage usage, QueueConfigurationsMapProto.Builder to) {
        Resources available = usage.maximum().min(usage.total()).less(usage.used());
        QueueStatisticsProto statistics = QueueStatisticsProto.newBuilder()
                .setAvailableMemoryMB(available.memoryMib())
                .setAvailableVCores(Sizes.cores(available))
                .setAllocatedMemoryMB(usage.used().memoryMib())
                .setAllocatedVCores(Sizes.cores(usage.used()))
                .setPendingMemoryMB(usage.waiting().memoryMib())
                .setPendingVCores(Sizes.cores(usage.waiting()))
                .build();
        return to.setUnknownFields(UnknownFieldSet.newBuilder()
                .addField(
                        FIELD,
                        UnknownFieldSet.Field.newBuilder()
                                .addLengthDelimited(statistics.toByteString())
                                .build())
                .build());
    }

    /** Empty for the nodes with no label, and from a stock manager. */
    public static Optional<QueueStatisticsProto> in(QueueConfigurationsMapProto label) {
        return label.getUnknownFields().getField(FIELD).getLengthDelimitedList().stream()
                .findFirst()
                .map(bytes -> {
                    try {
                        return QueueStatisticsProto.parseFrom(bytes);
                    } catch (InvalidProtocolBufferException e) {
                        throw new IllegalArgumentException(
                                "Its figures for a label cannot be read: " + e.getMessage(), e);
                    }
                });
    }
}
