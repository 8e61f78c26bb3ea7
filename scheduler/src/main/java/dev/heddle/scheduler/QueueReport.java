package dev.heddle.scheduler;

import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.view.QueueStatus;
import java.util.List;
import java.util.stream.Stream;

/** Takes a picture of the queue tree. */
final class QueueReport {
    private final List<Partition> partitions;

    private final boolean preemptionIsOn;

    private QueueReport(List<Partition> partitions, boolean preemptionIsOn) {
        this.partitions = partitions;
        this.preemptionIsOn = preemptionIsOn;
    }

    static QueueStatus of(Queue root, Partitions partitions, Tuning tuning) {
        return new QueueReport(
                        Stream.concat(Stream.of(partitions.standard), partitions.all().stream())
                                .distinct()
                                .toList(),
                        tuning.preemption().mode() == Tuning.Preempting.Mode.ON)
                .status(root);
    }

    private QueueStatus status(Queue queue) {
        List<QueueStatus> children =
                queue.children.values().stream().map(this::status).toList();
        Resources granted = Resources.NONE;
        int containers = 0;
        for (Applicant applicant : queue.admitted) {
            granted = granted.plus(applicant.granted());
            containers += applicant.containers;
        }
        for (QueueStatus child : children) {
            granted = granted.plus(child.granted());
            containers += child.containers();
        }
        List<QueueStatus.Usage> usage = partitions.stream()
                .filter(partition -> partition.name.isEmpty()
                        || queue.parent == null
                        || queue.spec.shares().containsKey(partition.name)
                        || queue.labelsInUse.contains(partition.name))
                .map(partition -> usage(queue, partition, children))
                .toList();
        return new QueueStatus(
                queue.path,
                queue.spec,
                queue.madeOnDemand,
                preemptionIsOn,
                queue.running,
                queue.applications - queue.running,
                containers,
                granted,
                usage,
                children);
    }

    private static QueueStatus.Usage usage(Queue queue, Partition partition, List<QueueStatus> children) {
        partition.refresh();
        Account account = partition.account(queue);
        Resources waiting = Resources.NONE;
        Resources reserved = Resources.NONE;
        long waitingContainers = 0;
        int reservations = 0;
        for (Seat seat : account.seats) {
            waiting = waiting.plus(seat.waiting.value());
            waitingContainers += seat.waitingCount;
            if (seat.reservations > 0) {
                reservations += seat.reservations;
                reserved = seat.applicant
                        .allAsks()
                        .filter(ask -> ask.seat == seat)
                        .flatMap(ask -> ask.reservations.stream())
                        .map(Reservation::held)
                        .reduce(reserved, Resources::plus);
            }
        }
        for (QueueStatus child : children) {
            for (QueueStatus.Usage below : child.usage()) {
                if (below.partition().equals(partition.name)) {
                    waiting = waiting.plus(below.waiting());
                    waitingContainers += below.waitingContainers();
                    reserved = reserved.plus(below.reserved());
                    reservations += below.reservations();
                }
            }
        }
        return new QueueStatus.Usage(
                partition.name,
                partition.total(),
                account.guarantee,
                account.maximum,
                account.steadyShare,
                account.fairShare,
                account.used.value(),
                waiting,
                waitingContainers,
                reserved,
                reservations);
    }
}
