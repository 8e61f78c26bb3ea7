package dev.heddle.sim.trace;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.sim.trace.Job.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gathers a job from rows that may come in any order. It is submitted when its earliest row is. */
final class JobParts {
    private record Part(int stage, long submitMillis, int count, Resources size, long durationMillis) {}

    private final String name;
    private final String user;
    private final String queue;
    private final Resources master;
    private final List<Part> parts = new ArrayList<>();

    JobParts(String name, String user, String queue, Resources master) {
        this.name = name;
        this.user = user;
        this.queue = queue;
        this.master = master;
    }

    boolean isFor(String otherUser, String otherQueue, Resources otherMaster) {
        return user.equals(otherUser) && queue.equals(otherQueue) && master.equals(otherMaster);
    }

    void add(int stage, long submitMillis, int count, Resources size, long durationMillis) {
        parts.add(new Part(stage, submitMillis, count, size, durationMillis));
    }

    Job toJob() {
        long submitMillis = parts.stream().mapToLong(Part::submitMillis).min().orElseThrow();
        Map<Integer, List<Tasks>> stages = new TreeMap<>();
        for (Part part : parts) {
            stages.computeIfAbsent(part.stage(), stage -> new ArrayList<>())
                    .add(new Tasks(
                            part.count(), part.size(), part.durationMillis(), part.submitMillis() - submitMillis));
        }
        return new Job(
                name,
                user,
                queue,
                submitMillis,
                master,
                0,
                stages.values().stream()
                        .map(stage -> stage.stream().sorted(Tasks.ORDER).toList())
                        .toList());
    }
}
