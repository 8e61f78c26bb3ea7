package dev.heddle.yarn.loan;

import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.id.NodeKey;
import dev.heddle.cluster.loan.EpochRange;
import dev.heddle.cluster.loan.Hindrance;
import dev.heddle.cluster.loan.Lent;
import dev.heddle.cluster.loan.LoanReply;
import dev.heddle.cluster.loan.LoanReply.Statement;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.cluster.loan.StandIn;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.model.NodeState;
import dev.heddle.cluster.view.NodeStatus;
import dev.heddle.yarn.wire.Numbers;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;

/**
 * A lender's reply as it travels.
 *
 * @param passes for each stand-in that was audited: what lets its home's viewers read logs from the lender's agents
 */
public record LoanAnswer(LoanReply reply, Map<ApplicationKey, String> passes) {
    /** Of each kind. Hadoop's limit on a reply's bytes binds first. */
    private static final int MAX_ITEMS = 1_000_000;

    private static final Pattern PASS = Pattern.compile("[\\w.-]{1,2000}");

    /** The lender's tokens, as {@link Papers}. */
    public interface Signer {
        /** Only a new grant needs the token that starts it. */
        ByteString sign(ContainerInfo container, boolean isNew);
    }

    public BytesValue encode(Signer signer) {
        Numbers.Writer out =
                new Numbers.Writer().add(reply.epochs().first(), reply.epochs().count());
        Fields.write(out, reply.spare());
        out.add(reply.nodes());
        Fields.write(out, reply.changedNodes(), node -> {
            write(out, node.address());
            out.text(node.state().name()).text(node.note());
            Fields.write(out, node.capacity());
            out.add(node.changedMillis());
        });
        Fields.write(out, reply.read());
        Fields.write(out, reply.standIns(), standIn -> {
            Fields.write(out, standIn.id());
            out.text(standIn.user());
        });
        Fields.write(out, reply.statements(), statement -> write(out, statement, signer));
        Fields.write(out, List.copyOf(passes.entrySet()), pass -> {
            Fields.write(out, pass.getKey());
            out.text(pass.getValue());
        });
        return out.finish();
    }

    public static LoanAnswer decode(BytesValue bytes) throws IOException {
        Numbers.Reader in = new Numbers.Reader(bytes);
        LoanReply reply = reply(in);
        Map<ApplicationKey, String> passes = new HashMap<>();
        for (long left = in.within(0, LoanRequest.MAX_ORDERS); left > 0; left--) {
            passes.put(Fields.application(in), pass(in));
        }
        return new LoanAnswer(reply, passes);
    }

    /** It will travel in a header. */
    private static String pass(Numbers.Reader in) throws IOException {
        String text = in.text();
        if (!PASS.matcher(text).matches()) {
            throw new IOException("a pass is malformed");
        }
        return text;
    }

    private static LoanReply reply(Numbers.Reader in) throws IOException {
        return new LoanReply(
                new EpochRange(in.within(0, Integer.MAX_VALUE), in.within(1, Integer.MAX_VALUE)),
                in.size(),
                (int) in.within(0, MAX_ITEMS),
                Fields.list(
                        in,
                        MAX_ITEMS,
                        () -> NodeStatus.bare(
                                address(in),
                                Fields.constant(in, NodeState.values()),
                                Fields.words(in),
                                in.size(),
                                in.next())),
                Fields.bookmark(in),
                Fields.list(in, LoanRequest.MAX_ORDERS, () -> new StandIn(Fields.application(in), Fields.name(in))),
                Fields.list(in, LoanRequest.MAX_ORDERS, () -> statement(in)));
    }

    private static void write(Numbers.Writer out, Statement statement, Signer signer) {
        Fields.write(out, statement.application());
        out.text(statement.standing().name());
        Hindrance hindrance = statement.hindrance();
        Fields.write(out, hindrance != null);
        if (hindrance != null) {
            out.text(hindrance.cause()).text(hindrance.setting());
        }
        Fields.write(out, statement.granted(), lent -> write(out, lent, signer.sign(lent.info(), true)));
        Fields.write(out, statement.held(), lent -> write(out, lent, signer.sign(lent.info(), false)));
        Fields.write(out, statement.ended(), exit -> {
            Fields.write(out, exit.container());
            out.add(exit.status()).text(exit.diagnostics());
        });
        Fields.write(out, statement.toBePreempted(), id -> Fields.write(out, id));
        Fields.write(out, statement.headroom());
    }

    private static Statement statement(Numbers.Reader in) throws IOException {
        ApplicationKey id = Fields.application(in);
        return new Statement(
                id,
                Fields.constant(in, LoanReply.Standing.values()),
                Fields.flag(in) ? new Hindrance(Fields.words(in), Fields.words(in)) : null,
                Fields.list(in, MAX_ITEMS, () -> lent(in, id)),
                Fields.list(in, MAX_ITEMS, () -> lent(in, id)),
                Fields.list(
                        in, MAX_ITEMS, () -> new Exit(Fields.container(in, id), Fields.integer(in), Fields.words(in))),
                Fields.list(in, MAX_ITEMS, () -> Fields.container(in, id)),
                in.size());
    }

    private static void write(Numbers.Writer out, Lent lent, ByteString papers) {
        ContainerInfo info = lent.info();
        Fields.write(out, info.id());
        write(out, info.node());
        Fields.write(out, info.ask());
        Fields.write(out, info.size());
        out.add(info.createdMillis());
        Fields.write(out, lent.running());
        out.bytes(papers);
    }

    private static Lent lent(Numbers.Reader in, ApplicationKey id) throws IOException {
        return new Lent(
                new ContainerInfo(
                        Fields.container(in, id),
                        address(in),
                        Fields.askKey(in),
                        in.size(),
                        "",
                        List.of(),
                        List.of(),
                        false,
                        in.next(),
                        0),
                Fields.flag(in),
                Papers.carry(in.bytes()));
    }

    private static void write(Numbers.Writer out, NodeAddress node) {
        out.text(node.id().host()).add(node.id().port(), node.httpPort()).text(node.rack());
    }

    private static NodeAddress address(Numbers.Reader in) throws IOException {
        return new NodeAddress(new NodeKey(in.text(), Fields.integer(in)), Fields.integer(in), in.text());
    }
}
