package dev.heddle.sim.rpc;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.thirdparty.protobuf.CodedOutputStream;
import org.apache.hadoop.thirdparty.protobuf.WireFormat;

/** Writes protobuf messages mostly from parts that were encoded once. The bytes are those that generated classes would write. */
public final class Encoder {
    private static final int MAX_VARINT_BYTES = 10;

    private byte[] bytes = new byte[4096];
    private int size;

    public Encoder clear() {
        size = 0;
        return this;
    }

    /** Whole fields, tags included. */
    public Encoder fields(byte[] encoded) {
        reserve(encoded.length);
        System.arraycopy(encoded, 0, bytes, size, encoded.length);
        size += encoded.length;
        return this;
    }

    public Encoder number(int field, long value) {
        return varint(field << 3 | WireFormat.WIRETYPE_VARINT).varint(value);
    }

    public Encoder content(int field, byte[] content) {
        return varint(field << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED).delimited(content);
    }

    /** Opens a nested message, and returns the mark for {@link #end}. */
    public int begin(int field) {
        return varint(field << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED).begin();
    }

    public void end(int mark) {
        int length = size - mark;
        int extra = CodedOutputStream.computeUInt32SizeNoTag(length) - 1;
        if (extra > 0) {
            reserve(extra);
            System.arraycopy(bytes, mark, bytes, mark + extra, length);
        }
        size = mark - 1;
        varint(length);
        size += length;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    /** Opens a message that has a length and no tag. */
    int begin() {
        return varint(0).size;
    }

    Encoder delimited(byte[] content) {
        return varint(content.length).fields(content);
    }

    /** Opens one of the RPC's packets, whose length takes four bytes. */
    int beginPacket() {
        reserve(Integer.BYTES);
        size += Integer.BYTES;
        return size;
    }

    void endPacket(int mark) {
        view().putInt(mark - Integer.BYTES, size - mark);
    }

    ByteBuffer view() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    private Encoder varint(long value) {
        reserve(MAX_VARINT_BYTES);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (size + more));
        }
    }
}
