package dev.heddle.acceptance;

import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A random tree of queues, and applications that compete in it. The names of its queues are the seed's own. */
record Contest(long seed, List<Queue> queues, List<Contestant> contestants) {
    /** One node. With several, whoever is small enough gets a scrap of each, by the order in which they come free. */
    static final Resources CLUSTER = Resources.ofMibAndCores(192 << 10, 192);

    private static final int DEPTH = 3;
    private static final List<String> USERS = List.of("ann", "bob", "cyd");
    private static final List<Resources> SIZES = List.of(
            Resources.ofMibAndCores(1024, 1),
            Resources.ofMibAndCores(2048, 1),
            Resources.ofMibAndCores(1024, 2),
            Resources.ofMibAndCores(2048, 2));

    record Queue(String path, List<Queue> children) {
        String name() {
            return path.substring(path.lastIndexOf('.') + 1);
        }

        Stream<Queue> flattened() {
            return Stream.concat(Stream.of(this), children.stream().flatMap(Queue::flattened));
        }
    }

    record Contestant(String name, String user, String queue, Resources size, int containers) {
        boolean isIn(Queue other) {
            return (queue + ".").startsWith(other.path() + ".");
        }
    }

    /** Some leaves are idle, some modest, and some want everything. */
    static Contest random(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Queue> queues = branch("root", "s" + seed, 1, random);
        List<Contestant> contestants = new ArrayList<>();
        for (Queue queue : queues.stream().flatMap(Queue::flattened).toList()) {
            int applications = queue.children().isEmpty() ? random.nextInt(contestants.isEmpty() ? 1 : 0, 4) : 0;
            for (int i = 0; i < applications; i++) {
                contestants.add(new Contestant(
                        queue.name() + "-" + i,
                        USERS.get(random.nextInt(USERS.size())),
                        queue.path(),
                        SIZES.get(mixesSizes(seed) ? random.nextInt(SIZES.size()) : (int) (seed % SIZES.size())),
                        random.nextBoolean() ? random.nextInt(1, 20) : random.nextInt(20, 250)));
            }
        }
        return new Contest(seed, queues, contestants);
    }

    Stream<Queue> allQueues() {
        return queues.stream().flatMap(Queue::flattened);
    }

    /** One container. */
    Resources tolerance() {
        return contestants.stream().map(Contestant::size).reduce(Resources.NONE, Resources::max);
    }

    private static boolean mixesSizes(long seed) {
        return seed % 3 == 2;
    }

    @Override
    public String toString() {
        return contestants.stream()
                .map(Contestant::toString)
                .collect(Collectors.joining("\n", "seed " + seed + "\n", "\n"));
    }

    private static List<Queue> branch(String parent, String stem, int depth, SplittableRandom random) {
        List<Queue> queues = new ArrayList<>();
        for (char letter : "abc".substring(0, random.nextInt(2, 4)).toCharArray()) {
            String path = parent + "." + stem + letter;
            boolean leaf = depth == DEPTH || random.nextInt(3) > 0;
            queues.add(new Queue(path, leaf ? List.of() : branch(path, stem + letter, depth + 1, random)));
        }
        return queues;
    }
}
