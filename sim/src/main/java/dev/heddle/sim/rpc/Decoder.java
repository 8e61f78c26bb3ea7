package dev.heddle.sim.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.sim.SimulationException;
import java.util.Arrays;
import javax.crypto.Mac;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.thirdparty.protobuf.Parser;
import org.apache.hadoop.thirdparty.protobuf.WireFormat;

/**
 * A cursor over the fields of one protobuf message. It copies nothing, so it is valid only until the callback that was
 * given it returns.
 */
public final class Decoder {
    private final byte[] bytes;
    private final int start;
    private final int end;
    private int position;
    private int field;
    /** The current field's number, or else its length. */
    private long value;

    public Decoder(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    Decoder(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.start = start;
        this.end = end;
        this.position = start;
    }

    /** Moves to the next field, if there is one. */
    public boolean next() {
        if (position == end) {
            return false;
        }
        int tag = (int) varint();
        field = WireFormat.getTagFieldNumber(tag);
        switch (WireFormat.getTagWireType(tag)) {
            case WireFormat.WIRETYPE_VARINT -> value = varint();
            case WireFormat.WIRETYPE_LENGTH_DELIMITED -> skip(varint());
            case WireFormat.WIRETYPE_FIXED32 -> skip(Integer.BYTES);
            case WireFormat.WIRETYPE_FIXED64 -> skip(Long.BYTES);
            default -> throw malformed();
        }
        return true;
    }

    public int field() {
        return field;
    }

    public long number() {
        return value;
    }

    /** The current field, be it a message, text or bytes. */
    public Decoder content() {
        return new Decoder(bytes, position - (int) value, position);
    }

    /** The number in a field of this message, or {@code absent}. */
    public long number(int wanted, long absent) {
        return seek(wanted) ? value : absent;
    }

    /** The content of a field of this message, which is empty if the field is absent. */
    public Decoder content(int wanted) {
        return seek(wanted) ? content() : new Decoder(bytes, end, end);
    }

    /** Another cursor over this message, from its start. */
    public Decoder again() {
        return new Decoder(bytes, start, end);
    }

    /** The next of several messages that each follow their length. */
    Decoder delimited() {
        skip(varint());
        return content();
    }

    public int length() {
        return end - start;
    }

    public byte byteAt(int index) {
        return bytes[start + index];
    }

    public boolean matches(byte[] other) {
        return Arrays.equals(bytes, start, end, other, 0, other.length);
    }

    public byte[] copy() {
        return Arrays.copyOfRange(bytes, start, end);
    }

    public String text() {
        return new String(bytes, start, length(), UTF_8);
    }

    public byte[] signedWith(Mac mac) {
        mac.update(bytes, start, length());
        return mac.doFinal();
    }

    /** For messages that are too rare to be worth reading field by field. */
    public <T> T as(Parser<T> parser) {
        try {
            return parser.parseFrom(bytes, start, length());
        } catch (InvalidProtocolBufferException e) {
            throw malformed();
        }
    }

    private boolean seek(int wanted) {
        if (field >= wanted) {
            position = start; // Fields come in rising order, so callers that ask in that order make one pass.
        }
        int from = position;
        while (next()) {
            if (field == wanted) {
                return true;
            }
        }
        position = start;
        field = 0;
        return from != start && seek(wanted);
    }

    private void skip(long length) {
        if (length < 0 || length > end - position) {
            throw malformed();
        }
        value = length;
        position += (int) length;
    }

    private long varint() {
        long result = 0;
        for (int shift = 0; shift < Long.SIZE && position < end; shift += 7) {
            byte next = bytes[position++];
            result |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return result;
            }
        }
        throw malformed();
    }

    private static SimulationException malformed() {
        return new SimulationException(
                "The manager sent a malformed reply. Check that the addresses are those of its RPC ports.");
    }
}
