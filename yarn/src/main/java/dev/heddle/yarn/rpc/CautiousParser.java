package dev.heddle.yarn.rpc;

import dev.heddle.scheduler.reason.RefusedException;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import java.lang.reflect.Proxy;
import org.apache.hadoop.thirdparty.protobuf.AbstractParser;
import org.apache.hadoop.thirdparty.protobuf.CodedInputStream;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.Descriptor;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FieldDescriptor;
import org.apache.hadoop.thirdparty.protobuf.ExtensionRegistryLite;
import org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.Parser;
import org.apache.hadoop.thirdparty.protobuf.StringValue;
import org.apache.hadoop.thirdparty.protobuf.WireFormat;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Counts the parts of a large request before it parses it. Two bytes on the wire can become an object thirty times that size, so a request
 * that is within the limit on bytes could still fill the heap before any handler had the chance to refuse it.
 */
final class CautiousParser extends AbstractParser<Message> {
    private static final int HARMLESS_BYTES = 256 << 10;
    private static final int MAX_LIST = 250_000;
    private static final int MAX_PARTS = 4_000_000;

    /** Protobuf's own. */
    private static final int MAX_DEPTH = 100;

    private final Descriptor type;
    private final Parser<? extends Message> parser;

    private CautiousParser(Descriptor type, Parser<? extends Message> parser) {
        this.type = type;
        this.parser = parser;
    }

    /** What to give Hadoop's server for the prototype of a request. It asks that for nothing but its parser. */
    static Message standingInFor(Message prototype, Parser<? extends Message> parser) {
        CautiousParser cautious = new CautiousParser(prototype.getDescriptorForType(), parser);
        return (Message) Proxy.newProxyInstance(
                Message.class.getClassLoader(),
                new Class<?>[] {Message.class},
                (proxy, method, arguments) ->
                        method.getName().equals("getParserForType") ? cautious : method.invoke(prototype, arguments));
    }

    /** Throws the refusal that the parser has put in a request's place. Thrown there, it would reach the caller as a fault of the server's. */
    static void requireParsed(Message request) throws YarnException {
        if (request instanceof StringValue refusal) {
            throw new YarnException(refusal.getValue());
        }
    }

    @Override
    public Message parsePartialFrom(CodedInputStream input, ExtensionRegistryLite registry)
            throws InvalidProtocolBufferException {
        if (input.getBytesUntilLimit() <= HARMLESS_BYTES) {
            return parser.parsePartialFrom(input, registry);
        }
        try {
            byte[] bytes = input.readRawBytes(input.getBytesUntilLimit());
            count(CodedInputStream.newInstance(bytes), type, 0);
            return parser.parsePartialFrom(bytes, registry);
        } catch (RefusedException tooMany) {
            return StringValue.of(tooMany.getMessage());
        } catch (IOException e) {
            throw new InvalidProtocolBufferException(e);
        }
    }

    /** Returns how many fields there are in the rest of a message, at every depth. */
    private static int count(CodedInputStream input, Descriptor type, int depth) throws IOException {
        Limits.atMost(MAX_DEPTH, depth, "levels of nesting in one call");
        int[] lengths = new int[type.getFields().size()];
        int parts = 0;
        for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            boolean isDelimited = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
            if (field != null && ++lengths[field.getIndex()] > MAX_LIST) {
                throw new RefusedException(
                        RefusedException.Code.OVER_LIMIT,
                        "The list %s in this call is past the limit of %d entries. Send fewer."
                                .formatted(field.getName(), MAX_LIST));
            }
            if (field != null && isDelimited && field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
                int outer = input.pushLimit(input.readRawVarint32());
                parts += count(input, field.getMessageType(), depth + 1);
                input.popLimit(outer);
            } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP || !input.skipField(tag)) {
                throw new InvalidProtocolBufferException("YARN's messages have no groups");
            }
            // A number lives inside its message, but one that is unknown gets an object of its own.
            parts += isDelimited || field == null ? 1 : 0;
            Limits.atMost(MAX_PARTS, parts, "records and texts in one call");
        }
        return parts;
    }
}
