package dev.heddle.router.rpc;

import static java.util.stream.Collectors.groupingBy;

import dev.heddle.cluster.loan.StandIn;
import dev.heddle.router.members.Member;
import dev.heddle.router.members.Survey;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FieldDescriptor;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeAttributeKeyProto;
import org.apache.hadoop.yarn.proto.YarnProtos.NodeIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueInfoProto;
import org.apache.hadoop.yarn.proto.YarnProtos.QueueStateProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.GetQueueInfoResponseProto;

/** Makes one of YARN's records out of the members'. Each method needs at least one. */
final class Merging {
    private Merging() {}

    /** Adds up the whole numbers. Any other field is the first record's. */
    static <M extends Message> M sum(Collection<M> records) {
        M first = records.iterator().next();
        Message.Builder sum = first.toBuilder();
        for (FieldDescriptor field : first.getDescriptorForType().getFields()) {
            if (!field.isRepeated() && first.getField(field) instanceof Number) {
                long total = records.stream()
                        .mapToLong(each -> ((Number) each.getField(field)).longValue())
                        .sum();
                if (field.getJavaType() == FieldDescriptor.JavaType.LONG) {
                    sum.setField(field, total);
                } else if (field.getJavaType() == FieldDescriptor.JavaType.INT) {
                    sum.setField(field, (int) Math.min(total, Integer.MAX_VALUE));
                }
            }
        }
        return like(first, sum);
    }

    /**
     * Joins the lists, with no item twice. YARN's maps are lists of records whose first field is the key, and a client keeps only the
     * last with each key, so records that share one are joined in turn.
     */
    static <M extends Message> M union(Collection<M> records) {
        M first = records.iterator().next();
        if (records.size() == 1) {
            return first;
        }
        Message.Builder union = first.toBuilder();
        for (FieldDescriptor field : first.getDescriptorForType().getFields()) {
            if (field.isRepeated()) {
                Map<Object, List<Object>> byKey = records.stream()
                        .<Object>flatMap(each -> ((List<?>) each.getField(field)).stream())
                        .collect(groupingBy(Merging::keyOf, LinkedHashMap::new, Collectors.toList()));
                union.clearField(field);
                byKey.forEach((key, items) -> union.addRepeatedField(
                        field,
                        items.get(0) instanceof Message
                                ? union(items.stream().map(Message.class::cast).toList())
                                : key));
            }
        }
        return like(first, union);
    }

    private static Object keyOf(Object item) {
        return item instanceof NodeIdProto || item instanceof NodeAttributeKeyProto || !(item instanceof Message entry)
                ? item
                : entry.getField(entry.getDescriptorForType().getFields().get(0));
    }

    @SuppressWarnings("unchecked") // A record's builder builds that kind of record.
    private static <M extends Message> M like(M model, Message.Builder builder) {
        return (M) model.getClass().cast(builder.build());
    }

    /** With no queue in it if no member has the queue, as clients expect. */
    static GetQueueInfoResponseProto queues(Map<Member, GetQueueInfoResponseProto> answers) {
        List<Part> parts = answers.entrySet().stream()
                .filter(answer -> answer.getValue().hasQueueInfo())
                .map(answer -> new Part(
                        answer.getValue().getQueueInfo(),
                        Math.max(1, answer.getKey().survey().memoryMib())))
                .toList();
        return parts.isEmpty()
                ? GetQueueInfoResponseProto.getDefaultInstance()
                : GetQueueInfoResponseProto.newBuilder()
                        .setQueueInfo(queue(parts))
                        .build();
    }

    /** One member's part of a queue, and the size of that member, by which fractions are weighed. */
    record Part(QueueInfoProto queue, long weight) {}

    static QueueInfoProto queue(List<Part> parts) {
        List<QueueInfoProto> queues = parts.stream().map(Part::queue).toList();
        QueueInfoProto.Builder merged = sum(queues).toBuilder()
                .setCapacity(mean(parts, QueueInfoProto::getCapacity))
                .setMaximumCapacity(mean(parts, QueueInfoProto::getMaximumCapacity))
                .setCurrentCapacity(mean(parts, QueueInfoProto::getCurrentCapacity))
                .setQueueStatistics(sum(
                        queues.stream().map(QueueInfoProto::getQueueStatistics).toList()))
                .clearAccessibleNodeLabels()
                .addAllAccessibleNodeLabels(queues.stream()
                        .flatMap(queue -> queue.getAccessibleNodeLabelsList().stream())
                        .distinct()
                        .toList())
                .clearApplications()
                .addAllApplications(queues.stream()
                        .flatMap(queue -> queue.getApplicationsList().stream())
                        .filter(report -> !report.getApplicationType().equals(StandIn.TYPE))
                        .toList())
                .clearChildQueues();
        if (queues.stream().anyMatch(queue -> queue.getState() == QueueStateProto.Q_RUNNING)) {
            merged.setState(QueueStateProto.Q_RUNNING);
        }
        parts.stream()
                .flatMap(
                        part -> part.queue().getChildQueuesList().stream().map(child -> new Part(child, part.weight())))
                .collect(groupingBy(
                        child -> Survey.lastPart(child.queue().getQueueName()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .forEach(child -> merged.addChildQueues(queue(child)));
        return merged.build();
    }

    private static float mean(List<Part> parts, ToDoubleFunction<QueueInfoProto> fraction) {
        return (float) (parts.stream()
                        .mapToDouble(part -> fraction.applyAsDouble(part.queue()) * part.weight())
                        .sum()
                / parts.stream().mapToDouble(Part::weight).sum());
    }
}
