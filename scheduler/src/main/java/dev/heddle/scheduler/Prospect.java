package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a machine's free GPUs are worth to the containers that are expected. It is immutable, so any thread may read it, and
 * machines whose prospects are equal need to be scored only once.
 */
final class Prospect {
    final GpuDemand.Guess guess;
    private final List<GpuDemand.Want> wants;
    private final Resources offer;
    private final int gpu;

    /** The free thousandths of each GPU, fullest first. */
    private final long[] devices;

    private final double worth;
    private final int hash;

    Prospect(Machine machine, GpuDemand.Guess guess, int gpu) {
        this.guess = guess;
        this.gpu = gpu;
        wants = guess.wantsOf(machine.attributes);
        offer = machine.offer();
        devices = machine.freeOfEachGpu();
        Arrays.sort(devices);
        worth = worth(offer, devices);
        hash = 31 * offer.hashCode() + Arrays.hashCode(devices);
    }

    /** How much of its worth a container would take, on the devices that {@link Machine#pickDevices} would give it. */
    double lossTo(Resources size) {
        long[] left = devices.clone();
        long wanted = size.get(gpu);
        long each = Math.min(wanted, Resources.WHOLE);
        for (int device = 0; device < left.length && wanted > 0; device++) {
            if (left[device] >= each) {
                left[device] -= each;
                wanted -= each;
            }
        }
        return worth - worth(offer.less(size), left);
    }

    /**
     * For each kind of container that fits: the free part of the GPUs that it could use, and then as much of that as it could
     * fill before something else ran out. The first counts what a mix of kinds can use, and the second what cores and memory
     * are worth keeping.
     */
    private double worth(Resources room, long[] free) {
        double sum = 0;
        for (GpuDemand.Want want : wants) {
            long wanted = want.size().get(gpu);
            long each = Math.min(wanted, Resources.WHOLE);
            long usable = 0;
            for (long part : free) {
                usable += part >= each ? part : 0;
            }
            double count = usable < wanted ? 0 : countBesideGpus(want.size(), room);
            if (count >= 1) {
                sum += want.weight() * (usable + Math.min((double) usable, count * wanted));
            }
        }
        return sum;
    }

    private double countBesideGpus(Resources size, Resources room) {
        double count = Double.MAX_VALUE;
        for (int type = 0; type < size.length(); type++) {
            if (type != gpu && size.get(type) * count > room.get(type)) {
                count = (double) room.get(type) / size.get(type);
            }
        }
        return count;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A guess has one instance of each list.
    public boolean equals(@Nullable Object other) {
        return other instanceof Prospect that
                && wants == that.wants
                && offer.equals(that.offer)
                && Arrays.equals(devices, that.devices);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
