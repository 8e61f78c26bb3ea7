package dev.heddle.yarn.wire;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.scheduler.resource.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.thirdparty.protobuf.CodedInputStream;
import org.apache.hadoop.thirdparty.protobuf.CodedOutputStream;

/** A message's values one after another, in protobuf's encoding of each. */
public final class Numbers {
    /** Above any real figure, and low enough that sums over a cluster do not overflow. */
    public static final long MAX_FIGURE = 1L << 40;

    private Numbers() {}

    public static final class Writer {
        private final ByteString.Output bytes = ByteString.newOutput();
        private final CodedOutputStream out = CodedOutputStream.newInstance(bytes);

        public Writer add(long... values) {
            return write(() -> {
                for (long value : values) {
                    out.writeSInt64NoTag(value);
                }
            });
        }

        public Writer text(String value) {
            return write(() -> out.writeStringNoTag(value));
        }

        public Writer bytes(ByteString value) {
            return write(() -> out.writeBytesNoTag(value));
        }

        public Writer container(ContainerKey id) {
            return add(
                    id.application().clusterTimestamp(),
                    id.application().number(),
                    id.attempt().number(),
                    id.number());
        }

        public Writer size(Resources size) {
            return add(size.memoryMib(), size.milliCores());
        }

        public BytesValue finish() {
            write(out::flush);
            return BytesValue.of(bytes.toByteString());
        }

        private interface Step {
            void run() throws IOException;
        }

        private Writer write(Step step) {
            try {
                step.run();
                return this;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static final class Reader {
        private final CodedInputStream in;

        public Reader(BytesValue bytes) {
            in = bytes.getValue().newCodedInput();
        }

        public long next() throws IOException {
            return in.readSInt64();
        }

        public long within(long least, long most) throws IOException {
            long value = next();
            if (value < least || value > most) {
                throw new IOException("%d is not between %d and %d".formatted(value, least, most));
            }
            return value;
        }

        public ByteString bytes() throws IOException {
            return in.readBytes();
        }

        public String text() throws IOException {
            return in.readString();
        }

        public ContainerKey container() throws IOException {
            return new ContainerKey(new ApplicationKey(next(), (int) next()).attempt((int) next()), next());
        }

        public Resources size() throws IOException {
            return Resources.of(within(0, MAX_FIGURE), within(0, MAX_FIGURE));
        }
    }
}
