package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.Resources;
import dev.heddle.scheduler.resource.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A node as the scheduler sees it: where it is, what it has, and what is granted on it. */
public final class Machine extends Owned {
    private static final long[] NO_DEVICES = {};

    final String name;
    final String host;
    final String rack;
    final List<Grant> grants = new ArrayList<>();
    private final int gpu;
    private final Tally charged;

    Partition partition;
    Resources capacity = Resources.NONE;
    Map<String, String> attributes = Map.of();

    /** Oldest first, which is the order in which they are filled. Only those that preempt share a machine. */
    List<Reservation> reservations = List.of();

    /** Its place in the free-room index; null while it takes no new work. */
    NodeIndex.@Nullable Room room;

    int slotInRoom;

    /** Kept until its offer changes. */
    @Nullable
    Prospect prospect;

    /** The searches that found no room here, and are told when some appears. */
    @Nullable
    Set<Footprint.Trail> watchers;

    /** The thousandths in use of each GPU. */
    private long[] deviceUse = NO_DEVICES;

    Machine(String name, String host, String rack, Partition partition, Conditions conditions) {
        this.name = name;
        this.host = host;
        this.rack = rack;
        this.partition = partition;
        gpu = conditions.gpu;
        charged = new Tally(conditions.types);
    }

    public String rack() {
        return rack;
    }

    public List<Grant> grants() {
        return Collections.unmodifiableList(grants);
    }

    public Resources charged() {
        return charged.value();
    }

    public Resources reserved() {
        return isReserved() ? reservedAhead(null).min(free()) : Resources.NONE;
    }

    boolean isReserved() {
        return !reservations.isEmpty();
    }

    /** The sizes of the reservations before this one, or with null of all. */
    Resources reservedAhead(@Nullable Reservation reservation) {
        Resources sum = Resources.NONE;
        for (int i = 0; i < reservations.size() && reservations.get(i) != reservation; i++) {
            sum = sum.plus(reservations.get(i).size);
        }
        return sum;
    }

    boolean isOpen() {
        return room != null;
    }

    void watchedBy(Footprint.Trail trail) {
        if (watchers == null) {
            watchers = new LinkedHashSet<>();
        }
        watchers.add(trail);
    }

    void resize(Resources newCapacity) {
        capacity = newCapacity;
        int devices = gpu < 0 ? 0 : (int) (capacity.get(gpu) / Resources.WHOLE);
        if (devices > deviceUse.length) {
            deviceUse = Arrays.copyOf(deviceUse, devices);
        }
    }

    /** The largest container that fits now. */
    Resources free() {
        Resources free = capacity.less(charged.value());
        return deviceUse.length == 0 ? free : free.with(gpu, largestGpuAsk(deviceUse));
    }

    /** What anybody may have: the free room, less what is reserved. */
    Resources offer() {
        return isReserved() ? free().less(reservedAhead(null)) : free();
    }

    /** The largest container that would fit once these grants were gone. */
    Resources freeWithout(List<Grant> leaving) {
        Resources staying = charged.value();
        long[] use = deviceUse.clone();
        for (Grant grant : leaving) {
            staying = staying.less(grant.charged);
            count(use, grant, -1);
        }
        Resources free = capacity.less(staying);
        return gpu < 0 ? free : free.with(gpu, largestGpuAsk(use));
    }

    long[] freeOfEachGpu() {
        return Arrays.stream(deviceUse, 0, devices())
                .map(use -> Resources.WHOLE - use)
                .toArray();
    }

    /** Whole GPUs for a whole number; for a share, the fullest GPU that can take it. */
    List<Integer> pickDevices(Resources size) {
        long wanted = gpu < 0 ? 0 : size.get(gpu);
        if (wanted == 0) {
            return List.of();
        }
        long each = Math.min(wanted, Resources.WHOLE);
        return IntStream.range(0, devices())
                .filter(device -> deviceUse[device] + each <= Resources.WHOLE)
                .boxed()
                .sorted(Comparator.comparingLong(device -> -deviceUse[device]))
                .limit(wanted / each)
                .toList();
    }

    void add(Grant grant) {

        grants.add(grant);
        charged.add(grant.charged, 1);
        count(deviceUse, grant, 1);
    }

    void remove(Grant grant) {
        // Searching a few references is cheaper than keeping a slot in each grant, which is cold by the time that it
        // moves.
        grants.set(grants.indexOf(grant), grants.get(grants.size() - 1));
        grants.remove(grants.size() - 1);
        charged.add(grant.charged, -1);
        count(deviceUse, grant, -1);
    }

    private void count(long[] use, Grant grant, int sign) {
        for (int i = 0; i < grant.devices.size(); i++) {
            int device = grant.devices.get(i);
            if (device < use.length && gpu >= 0) {
                use[device] += sign * Math.min(grant.charged.get(gpu), Resources.WHOLE);
            }
        }
    }

    private int devices() {
        return (int) (capacity.get(gpu) / Resources.WHOLE);
    }

    /** An ask is for whole GPUs or for a share of one, so one number tells which asks fit. */
    private long largestGpuAsk(long[] use) {
        long idle = 0;
        long largestShare = 0;
        for (int device = 0; device < devices(); device++) {
            idle += use[device] == 0 ? Resources.WHOLE : 0;
            largestShare = Math.max(largestShare, Resources.WHOLE - use[device]);
        }
        return Math.max(idle, largestShare);
    }
}
