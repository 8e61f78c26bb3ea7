package dev.heddle.sim.pack;

import dev.heddle.scheduler.resource.Resources;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The paper's baseline. Reproducing its figure shows that the method is the paper's. */
public final class BestFit implements Packer {
    /** The paper measures what is left against its largest node. */
    private static final double MILLI_CORES = 128_000;

    private static final double MILLI_GPUS = 8_000;

    private final List<Bin> bins;

    private static final class Bin {
        private final String model;

        /** The free part of each GPU, fullest first. */
        private final long[] devices;

        private Resources free;

        Bin(GpuNode node) {
            model = node.model();
            free = node.size();
            devices = new long[(int) (node.gpus() / Resources.WHOLE)];
            Arrays.fill(devices, Resources.WHOLE);
        }

        boolean fits(Pod pod) {
            return pod.size().fitsIn(free)
                    && pod.accepts(model)
                    && Arrays.stream(devices)
                                            .filter(part -> part >= pod.ofEachGpu())
                                            .count()
                                    * pod.ofEachGpu()
                            >= pod.gpus();
        }

        int score(Pod pod) {
            Resources left = free.less(pod.size());
            return (int) (100 * (1 - 0.5 * left.milliCores() / MILLI_CORES - 0.5 * left.get(GpuNode.GPU) / MILLI_GPUS));
        }

        void take(Pod pod) {
            free = free.less(pod.size());
            long wanted = pod.gpus();
            for (int device = 0; wanted > 0; device++) {
                if (devices[device] >= pod.ofEachGpu()) {
                    devices[device] -= pod.ofEachGpu();
                    wanted -= pod.ofEachGpu();
                }
            }
            Arrays.sort(devices);
        }
    }

    public BestFit(List<GpuNode> nodes) {
        bins = nodes.stream().map(Bin::new).toList();
    }

    @Override
    public boolean place(Pod pod) {
        Optional<Bin> best =
                bins.stream().filter(bin -> bin.fits(pod)).max(Comparator.comparingInt(bin -> bin.score(pod)));
        best.ifPresent(bin -> bin.take(pod));
        return best.isPresent();
    }
}
