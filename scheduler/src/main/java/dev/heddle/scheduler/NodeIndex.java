package dev.heddle.scheduler;

import dev.heddle.scheduler.index.RankedSet;
import dev.heddle.scheduler.index.Shape;
import dev.heddle.scheduler.index.ShapeSet;
import dev.heddle.scheduler.resource.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A partition's open machines, by what they offer. Machines of one size with the same offer share a {@link Room}, so the
 * question of which shapes fit, and which leave the machine balanced, is answered once for all of them.
 */
final class NodeIndex {
    /** Empty rooms are kept, because the same offers recur, until there are this many more rooms than machines. */
    private static final int SPARE_ROOMS = 16_384;

    private final Conditions conditions;
    private final Map<Resources, Model> models = new LinkedHashMap<>();
    private final RankedSet<Room> fitting = new RankedSet<>();
    private final RankedSet<Room> suiting = new RankedSet<>();
    private long shapesVersion;
    private int machines;
    private int rooms;

    /** The machines of one capacity. */
    static final class Model {
        final Resources capacity;
        final List<Machine> machines = new ArrayList<>();
        private final Map<Resources, Room> rooms = new LinkedHashMap<>();
        private int cursor;

        private Model(Resources capacity) {
            this.capacity = capacity;
        }
    }

    /** The machines of one model that have the same offer. */
    static final class Room {
        private final Model model;
        final Resources offer;
        private final List<Machine> machines = new ArrayList<>();
        private final ShapeSet fits = new ShapeSet();
        private final ShapeSet suits = new ShapeSet();
        private final long serial;
        private final RankedSet.Entry<Room> inFitting;
        private final RankedSet.Entry<Room> inSuiting;
        private double emptiness;

        private Room(Model model, Resources offer, long serial) {
            this.model = model;
            this.offer = offer;
            this.serial = serial;
            inFitting = new RankedSet.Entry<>(this, serial);
            inSuiting = new RankedSet.Entry<>(this, serial);
        }
    }

    NodeIndex(Conditions conditions) {
        this.conditions = conditions;
    }

    int size() {
        return machines;
    }

    Collection<Model> models() {
        return models.values();
    }

    /** The shapes that fit on some machine. */
    ShapeSet fitting() {
        if (shapesVersion != conditions.shapes.version()) {
            reassess();
        }
        return fitting.shapes();
    }

    /** Of {@link #fitting}, which must be asked first, those that leave some machine balanced. */
    ShapeSet suiting() {
        return suiting.shapes();
    }

    void add(Machine machine) {
        Model model = models.computeIfAbsent(machine.capacity, Model::new);
        model.machines.add(machine);
        machines++;
        enter(machine, model);
    }

    void remove(Machine machine) {
        Model model = leave(machine);
        model.machines.remove(machine);
        machines--;
        if (model.machines.isEmpty()) {
            models.remove(model.capacity);
            rooms -= model.rooms.size();
        }
    }

    /** Takes note that the machine's offer has changed. */
    void update(Machine machine) {
        if (machine.isOpen()) {
            enter(machine, leave(machine));
        }
    }

    /** To pack: the fullest machine that the shape leaves balanced, or else the fullest. To spread: the emptiest. */
    @Nullable
    Machine find(Shape shape, boolean spread, Predicate<Machine> acceptable) {
        if (!fitting().contains(shape.number())) {
            return null;
        }
        Machine balanced = spread ? null : search(suiting, shape, true, acceptable);
        return balanced != null ? balanced : search(fitting, shape, !spread, acceptable);
    }

    /** Goes through the machines that have room, fullest first, until one is accepted. */
    @Nullable
    Machine fullest(Shape shape, Predicate<Machine> acceptable) {
        return search(fitting, shape, true, acceptable);
    }

    /** Up to {@code limit} machines of each model that is large enough; the next call goes on where this one ends. */
    List<Machine> sample(Resources size, int limit) {
        List<Machine> sample = new ArrayList<>();
        for (Model model : models.values()) {
            int count = size.fitsIn(model.capacity) ? Math.min(limit, model.machines.size()) : 0;
            for (int i = 0; i < count; i++) {
                model.cursor = (model.cursor + 1) % model.machines.size();
                sample.add(model.machines.get(model.cursor));
            }
        }
        return sample;
    }

    /** Works out every room afresh, after the shapes or the settings have changed. */
    void reassess() {
        shapesVersion = conditions.shapes.version();
        dropEmptyRooms();
        for (Model model : models.values()) {
            for (Room room : model.rooms.values()) {
                assess(room);
                show(room);
            }
        }
    }

    private static @Nullable Machine search(
            RankedSet<Room> rooms, Shape shape, boolean fullestFirst, Predicate<Machine> acceptable) {
        for (RankedSet.Entry<Room> entry = rooms.start(shape.alone(), fullestFirst);
                entry != null;
                entry = rooms.next(entry, shape.alone(), fullestFirst)) {
            List<Machine> machines = entry.value().machines;
            for (int slot = machines.size() - 1; slot >= 0; slot--) {
                if (acceptable.test(machines.get(slot))) {
                    return machines.get(slot);
                }
            }
        }
        return null;
    }

    private void enter(Machine machine, Model model) {
        Resources offer = machine.offer();
        Room room = model.rooms.get(offer);
        if (room == null) {
            if (rooms > machines + SPARE_ROOMS) {
                dropEmptyRooms();
            }
            room = new Room(model, offer, conditions.nextSerial());
            model.rooms.put(offer, room);
            rooms++;
            assess(room);
        }
        machine.room = room;
        machine.prospect = null;
        machine.slotInRoom = room.machines.size();
        room.machines.add(machine);
        if (room.machines.size() == 1) {
            show(room);
        }
    }

    private Model leave(Machine machine) {
        Room room = Objects.requireNonNull(machine.room);
        Machine last = room.machines.remove(room.machines.size() - 1);
        if (last != machine) {
            room.machines.set(machine.slotInRoom, last);
            last.slotInRoom = machine.slotInRoom;
        }
        if (room.machines.isEmpty()) {
            fitting.remove(room.inFitting);
            suiting.remove(room.inSuiting);
        }
        machine.room = null;
        return room.model;
    }

    private void show(Room room) {
        fitting.put(room.inFitting, 0, room.emptiness, room.serial, room.fits);
        suiting.put(room.inSuiting, 0, room.emptiness, room.serial, room.suits);
    }

    private void assess(Room room) {
        Resources capacity = conditions.counted(room.model.capacity);
        boolean packing = conditions.tuning().packing().enabled();
        room.emptiness = room.offer.dominantShareOf(capacity);
        room.fits.set(ShapeSet.NONE);
        room.suits.set(ShapeSet.NONE);
        for (Shape shape : conditions.shapes.all()) {
            if (shape.size().fitsIn(room.offer)) {
                room.fits.add(shape.number());
                if (packing && Balance.suits(shape.size(), room.offer, capacity)) {
                    room.suits.add(shape.number());
                }
            }
        }
    }

    private void dropEmptyRooms() {
        rooms = 0;
        for (Model model : models.values()) {
            model.rooms.values().removeIf(room -> room.machines.isEmpty());
            rooms += model.rooms.size();
        }
    }
}
