package dev.heddle.scheduler.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankedSetTest {
    private record Model(RankedSet.Entry<Integer> entry, long tier, double rank, int serial, Set<Integer> shapes) {}

    /** More shapes than fit in one word. */
    private static final int SHAPES = 150;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void itAgreesWithASortedList(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        RankedSet<Integer> set = new RankedSet<>();
        List<Model> models = IntStream.range(0, 60)
                .mapToObj(serial -> new Model(new RankedSet.Entry<>(serial, serial), 0, 0, serial, Set.of()))
                .collect(Collectors.toList());
        for (int step = 0; step < 3000; step++) {
            Model old = models.get(random.nextInt(models.size()));
            boolean nudged = random.nextBoolean();
            Model changed = new Model(
                    old.entry(),
                    nudged ? old.tier() : random.nextInt(2),
                    nudged ? old.rank() + random.nextInt(-1, 2) : random.nextInt(40),
                    old.serial(),
                    random.nextBoolean() ? old.shapes() : some(random, 4));
            models.set(changed.serial(), changed);
            set.put(changed.entry(), changed.tier(), changed.rank(), changed.serial(), shapeSet(changed.shapes()));

            Set<Integer> wanted = some(random, 40);
            List<Integer> expected = models.stream()
                    .filter(model -> !Collections.disjoint(model.shapes(), wanted))
                    .sorted(Comparator.comparingLong(Model::tier)
                            .thenComparingDouble(Model::rank)
                            .thenComparingInt(Model::serial))
                    .map(Model::serial)
                    .collect(Collectors.toList());
            assertThat(walk(set, shapeSet(wanted), true)).isEqualTo(expected);
            Collections.reverse(expected);
            assertThat(walk(set, shapeSet(wanted), false)).isEqualTo(expected);
        }
    }

    private static Set<Integer> some(SplittableRandom random, int most) {
        return random.ints(random.nextInt(most), 0, SHAPES).boxed().collect(Collectors.toSet());
    }

    private static ShapeSet shapeSet(Set<Integer> numbers) {
        ShapeSet shapes = new ShapeSet();
        numbers.forEach(shapes::add);
        return shapes;
    }

    private static List<Integer> walk(RankedSet<Integer> set, ShapeSet wanted, boolean forward) {
        return Stream.iterate(set.start(wanted, forward), Objects::nonNull, entry -> set.next(entry, wanted, forward))
                .map(RankedSet.Entry::value)
                .toList();
    }
}
