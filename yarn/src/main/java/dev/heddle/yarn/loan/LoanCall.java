package dev.heddle.yarn.loan;

import static java.util.Objects.requireNonNull;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.AttemptKey;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.loan.LoanRequest.Order;
import dev.heddle.cluster.model.Tags;
import dev.heddle.cluster.model.Verdict;
import dev.heddle.scheduler.Overflow;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.yarn.wire.Asks;
import dev.heddle.yarn.wire.Limits;
import dev.heddle.yarn.wire.Numbers;
import dev.heddle.yarn.wire.Submissions;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;

/**
 * A request as it travels.
 *
 * @param launches for each order that opens a stand-in: its application's access lists and wishes for its logs, and no credentials
 */
public record LoanCall(LoanRequest request, Map<ApplicationKey, ApplicationSubmissionContextProto> launches) {
    private static final int MAX_LAUNCH_BYTES = 256 << 10;

    /** {@code launchOf} gives what the home keeps of a submission. */
    public static LoanCall of(
            LoanRequest request, Function<ApplicationKey, ApplicationSubmissionContextProto> launchOf) {
        Map<ApplicationKey, ApplicationSubmissionContextProto> launches = new HashMap<>();
        for (Order order : request.orders()) {
            if (order.opening() != null) {
                launches.put(
                        order.attempt().application(),
                        forLender(launchOf.apply(order.attempt().application())));
            }
        }
        return new LoanCall(request, launches);
    }

    /** One that is too long to send is left out, so that it cannot fail the other orders. Only its owner may then view the stand-in. */
    private static ApplicationSubmissionContextProto forLender(ApplicationSubmissionContextProto launch) {
        ApplicationSubmissionContextProto.Builder part = Submissions.lastingPart(launch).toBuilder();
        if (launch.hasLogAggregationContext()) {
            part.setLogAggregationContext(launch.getLogAggregationContext());
        }
        if (launch.getApplicationTagsList().contains(Tags.SHIP_LOGS)) {
            part.addApplicationTags(Tags.SHIP_LOGS);
        }
        return part.build().getSerializedSize() <= MAX_LAUNCH_BYTES
                ? part.build()
                : ApplicationSubmissionContextProto.getDefaultInstance();
    }

    public BytesValue encode() {
        Numbers.Writer out = new Numbers.Writer().text(request.home());
        Fields.write(out, request.rollCall());
        Fields.write(out, request.read());
        Fields.write(out, request.orders(), order -> write(out, order));
        return out.finish();
    }

    private void write(Numbers.Writer out, Order order) {
        Fields.write(out, order.attempt().application());
        out.add(order.attempt().number()).text(order.user());
        LoanRequest.Terms terms = order.opening();
        Fields.write(out, terms != null);
        if (terms != null) {
            out.text(terms.name()).text(terms.queue()).add(terms.priority());
            Fields.write(out, terms.keepContainers());
            out.bytes(
                    requireNonNull(launches.get(order.attempt().application())).toByteString());
        }
        Fields.write(out, order.asks(), ask -> {
            Fields.write(out, ask.key());
            Fields.write(out, ask.size());
            out.add(ask.count());
        });
        Fields.write(out, order.blacklist(), out::text);
        Fields.write(out, order.done(), id -> Fields.write(out, id));
        Fields.write(out, order.audit());
        Fields.write(out, order.closing() != null);
        if (order.closing() != null) {
            out.text(order.closing().name());
        }
    }

    public static LoanCall decode(BytesValue bytes) throws IOException {
        Numbers.Reader in = new Numbers.Reader(bytes);
        Map<ApplicationKey, ApplicationSubmissionContextProto> launches = new HashMap<>();
        LoanRequest request = new LoanRequest(
                Fields.name(in),
                Fields.flag(in),
                Fields.bookmark(in),
                Fields.list(in, LoanRequest.MAX_ORDERS, () -> order(in, launches)));
        if (request.orders().stream()
                        .map(order -> order.attempt().application())
                        .distinct()
                        .count()
                < request.orders().size()) {
            throw new IOException("an application has two orders");
        }
        return new LoanCall(request, launches);
    }

    private static Order order(Numbers.Reader in, Map<ApplicationKey, ApplicationSubmissionContextProto> launches)
            throws IOException {
        ApplicationKey id = Fields.application(in);
        AttemptKey attempt = Fields.attempt(in, id);
        String user = Fields.name(in);
        if (user.isEmpty()) {
            throw new IOException("an order names no user");
        }
        LoanRequest.Terms terms = null;
        if (Fields.flag(in)) {
            terms = new LoanRequest.Terms(
                    Limits.abridged(in.text(), Limits.NAME_CHARS),
                    Limits.abridged(in.text(), Limits.NAME_CHARS),
                    Fields.integer(in),
                    Fields.flag(in));
            launches.put(id, forLender(ApplicationSubmissionContextProto.parseFrom(in.bytes())));
        }
        return new Order(
                attempt,
                user,
                terms,
                Fields.list(
                        in,
                        Overflow.MAX_ASKS,
                        () -> AskRow.anywhere(Fields.askKey(in), in.size(), (int) in.within(0, Integer.MAX_VALUE))),
                Fields.list(in, Asks.MAX_ITEMS, () -> Fields.name(in)),
                Fields.list(in, LoanRequest.MAX_DONE, () -> Fields.container(in, id)),
                Fields.flag(in),
                Fields.flag(in) ? Fields.constant(in, Verdict.values()) : null);
    }
}
