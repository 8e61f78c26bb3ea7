package dev.heddle.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Writes the fields of one record, and ends them with their checksum. {@link Decoder} is its mirror. */
final class Encoder {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    /** Seven bits a byte, lowest first, with the sign in the lowest bit. */
    Encoder number(long value) {
        long rest = (value << 1) ^ (value >> 63);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            out.write((int) (rest & 0x7F) | 0x80);
        }
        out.write((int) rest);
        return this;
    }

    Encoder flag(boolean value) {
        return number(value ? 1 : 0);
    }

    Encoder bytes(ByteBuffer value) {
        byte[] copy = new byte[value.remaining()];
        value.duplicate().get(copy);
        number(copy.length).out.writeBytes(copy);
        return this;
    }

    Encoder text(String value) {
        return bytes(ByteBuffer.wrap(value.getBytes(UTF_8)));
    }

    <T> Encoder optional(@Nullable T value, Consumer<T> write) {
        flag(value != null);
        if (value != null) {
            write.accept(value);
        }
        return this;
    }

    <T> Encoder list(Collection<T> values, Consumer<T> write) {
        number(values.size());
        values.forEach(write);
        return this;
    }

    <T> Encoder map(Map<String, T> values, Consumer<T> write) {
        return list(new TreeMap<>(values).entrySet(), entry -> {
            text(entry.getKey());
            write.accept(entry.getValue());
        });
    }

    byte[] finish() {
        byte[] fields = out.toByteArray();
        CRC32C checksum = new CRC32C();
        checksum.update(fields);
        return ByteBuffer.allocate(fields.length + Integer.BYTES)
                .put(fields)
                .putInt((int) checksum.getValue())
                .array();
    }
}
