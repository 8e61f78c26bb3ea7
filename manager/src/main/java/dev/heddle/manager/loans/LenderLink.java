package dev.heddle.manager.loans;

import dev.heddle.cluster.Command;
import dev.heddle.cluster.Effect;
import dev.heddle.cluster.loan.LoanRequest;
import dev.heddle.manager.logs.LenderPasses;
import dev.heddle.manager.published.Published;
import dev.heddle.manager.tokens.JobTokens;
import dev.heddle.manager.writer.Journal;
import dev.heddle.manager.writer.Lane;
import dev.heddle.manager.writer.Threads;
import dev.heddle.manager.writer.Writer;
import dev.heddle.yarn.config.NamedCluster;
import dev.heddle.yarn.loan.LoanAnswer;
import dev.heddle.yarn.loan.LoanCall;
import dev.heddle.yarn.loan.LoanProtocol;
import dev.heddle.yarn.rpc.Managers;
import dev.heddle.yarn.wire.Limits;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.protobuf.BytesValue;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that makes the core's calls to one lender, one at a time. A slow lender holds up no other, and no master. */
final class LenderLink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LenderLink.class);
    private static final Duration INTERVAL = Duration.ofMillis(250);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final String name;
    private final Writer writer;
    private final Journal journal;
    private final Published published;
    private final JobTokens tokens;
    private final LenderPasses passes;
    private final Thread thread = Threads.named("borrower").newThread(this::run);

    private volatile NamedCluster cluster;
    private volatile boolean closed;
    private Managers.@Nullable Line<LoanProtocol> line;
    private boolean failing;

    LenderLink(
            NamedCluster cluster,
            Writer writer,
            Journal journal,
            Published published,
            JobTokens tokens,
            LenderPasses passes) {
        this.cluster = cluster;
        this.name = cluster.name();
        this.writer = writer;
        this.journal = journal;
        this.published = published;
        this.tokens = tokens;
        this.passes = passes;
    }

    LenderLink start() {
        thread.start();
        return this;
    }

    /** Its folder is read after each call that fails. */
    void aimAt(NamedCluster moved) {
        cluster = moved;
    }

    private void run() {
        try {
            while (!closed) {
                try {
                    step();
                } catch (RejectedExecutionException | ExecutionException later) {
                    // The writer is full, or the tenure is ending. The core counts a forgotten call as failed.
                }
                Thread.sleep((failing ? AFTER_FAILURE : INTERVAL).toMillis());
            }
        } catch (InterruptedException stopping) {
            // Stand-ins stay, for the next manager.
        }
    }

    private void step() throws InterruptedException, ExecutionException {
        for (Effect effect : writer.submit(Lane.OWN, core -> core.apply(new Command.Borrow(name)))
                .get()) {
            if (effect instanceof Effect.CallLender call) {
                // An end that a restart would undo must not close a stand-in.
                // But a store that fails must not starve the stand-ins either.
                journal.stored().exceptionally(failure -> null).get();
                writer.tell(Lane.OWN, make(call.request()));
            }
        }
    }

    private Command make(LoanRequest request) {
        request.orders().forEach(order -> tokens.noteBorrowing(order.attempt().application()));
        try {
            if (line == null) {
                line = new Managers(cluster.settings())
                        .asClient(LoanProtocol.class, UserGroupInformation.getLoginUser(), PATIENCE);
            }
            BytesValue call = LoanCall.of(request, published::launch).encode();
            LoanAnswer answer = LoanAnswer.decode(line.call(lender -> lender.borrow(null, call)));
            answer.passes().forEach((application, pass) -> passes.keep(application, name, pass));
            if (failing) {
                LOG.info("Reached cluster {} again", name);
            }
            failing = false;
            return new Command.LenderAnswered(name, answer.reply());
        } catch (IOException | YarnException | RuntimeException e) {
            // Hadoop's client and a wrong folder both fail unchecked.
            String cause = Limits.abridged(Objects.toString(e.getMessage(), e.toString()), Limits.NAME_CHARS);
            if (!failing && !closed) {
                LOG.warn("Cannot borrow from cluster {}: {}", name, cause);
            }
            failing = true;
            line = null;
            return new Command.LenderFailed(name, cause);
        }
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
    }
}
