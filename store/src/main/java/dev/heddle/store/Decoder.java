package dev.heddle.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields that an {@link Encoder} wrote, in the same order. Any that cannot be read is an
 * {@link IllegalArgumentException}, since a right checksum does not prove that a record is of the expected kind.
 */
final class Decoder {
    private final ByteBuffer in;

    /** Throws {@link IllegalArgumentException} if the record is not as it was written. */
    Decoder(byte[] record) {
        int length = record.length - Integer.BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(record, 0, Math.max(0, length));
        if (length <= 0 || ByteBuffer.wrap(record).getInt(length) != (int) checksum.getValue()) {
            throw new IllegalArgumentException("a record does not match its checksum");
        }
        in = ByteBuffer.wrap(record, 0, length);
    }

    /** Whether fields follow, which an earlier format did not have. */
    boolean hasMore() {
        return in.hasRemaining();
    }

    long number() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            require(in.hasRemaining(), "ends too soon");
            require(shift < Long.SIZE, "holds a number that is too large");
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
    }

    int integer() {
        long value = number();
        require(value == (int) value, "holds a number that is too large");
        return (int) value;
    }

    boolean flag() {
        return number() != 0;
    }

    ByteBuffer bytes() {
        return ByteBuffer.wrap(array());
    }

    String text() {
        return new String(array(), UTF_8);
    }

    <T> @Nullable T optional(Supplier<T> read) {
        return flag() ? read.get() : null;
    }

    <T> List<T> list(Supplier<T> read) {
        List<T> values = new ArrayList<>();
        for (int left = length(); left > 0; left--) {
            values.add(read.get());
        }
        return List.copyOf(values);
    }

    <T> Map<String, T> map(Supplier<T> read) {
        Map<String, T> values = new TreeMap<>();
        for (int left = length(); left > 0; left--) {
            values.put(text(), read.get());
        }
        return values;
    }

    /** One of some values that came earlier, by its place among them. */
    <T> T oneOf(List<T> values) {
        int place = integer();
        require(place >= 0 && place < values.size(), "refers to a value that it lacks");
        return values.get(place);
    }

    /** Each item takes at least a byte, so no length can make a reader allocate more than the record warrants. */
    private int length() {
        long length = number();
        require(length >= 0 && length <= in.remaining(), "holds a length that does not fit it");
        return (int) length;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException("a record " + otherwise);
        }
    }

    private byte[] array() {
        byte[] value = new byte[length()];
        in.get(value);
        return value;
    }
}
