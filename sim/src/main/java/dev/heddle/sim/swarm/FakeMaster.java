package dev.heddle.sim.swarm;

import dev.heddle.sim.rpc.Connection;
import dev.heddle.sim.rpc.Decoder;
import dev.heddle.sim.rpc.Encoder;
import dev.heddle.sim.rpc.Loop;
import dev.heddle.sim.rpc.Method;
import dev.heddle.sim.rpc.Reply;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.apache.hadoop.security.proto.SecurityProtos.TokenProto;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAttemptIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationIdProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.FinalApplicationStatusProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.FinishApplicationMasterRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterResponseProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;

/** An unmanaged master. It polls from the moment that it is admitted until it is told to finish. */
public final class FakeMaster {
    private static final Method REGISTER = new Method(ApplicationMasterProtocolPB.class, "registerApplicationMaster");
    private static final Method ALLOCATE = new Method(ApplicationMasterProtocolPB.class, "allocate");
    private static final Method FINISH = new Method(ApplicationMasterProtocolPB.class, "finishApplicationMaster");

    private enum State {
        SUBMITTED,
        CALLING,
        RESTING,
        FINISHED
    }

    private final Commons commons;
    private final Loop loop;
    private final Connection connection;
    private final Holdings holdings;
    private final Duration poll;
    private final BiConsumer<FakeMaster, ApplicationIdProto> whenFinished;
    private State state = State.SUBMITTED;
    private ApplicationAttemptIdProto attempt = ApplicationAttemptIdProto.getDefaultInstance();
    private long responseId;
    private long polls;
    private boolean finishing;

    FakeMaster(
            Commons commons,
            Connection connection,
            Holdings holdings,
            Duration poll,
            BiConsumer<FakeMaster, ApplicationIdProto> whenFinished) {
        this.commons = commons;
        this.loop = commons.loop();
        this.connection = connection;
        this.holdings = holdings;
        this.poll = poll;
        this.whenFinished = whenFinished;
    }

    public FakeMaster want(Demand demand) {
        return want(demand, () -> {});
    }

    /** Calls back when the last of the containers has run to its end. */
    public FakeMaster want(Demand demand, Runnable whenDone) {
        holdings.add(demand, whenDone);
        return this;
    }

    /** Unregisters as soon as it can, whatever it holds. */
    public void finish() {
        finishing = true;
        if (state == State.RESTING) {
            unregister();
        }
    }

    /** The containers that it was granted, and has not heard the end of. */
    public int containers() {
        return holdings.count();
    }

    /** How many of its allocate calls have been answered. */
    public long polls() {
        return polls;
    }

    public boolean isFinished() {
        return state == State.FINISHED;
    }

    void admitted(ApplicationReportProto report) {
        attempt = report.getCurrentApplicationAttemptId();
        connection.use(report.getAmRmToken());
        register();
    }

    /** Falls silent, because its application is about to be killed. */
    void stop() {
        finishing = true;
        state = State.FINISHED;
        holdings.abandon();
        connection.close();
    }

    private void register() {
        state = State.CALLING;
        RegisterApplicationMasterRequestProto request = RegisterApplicationMasterRequestProto.newBuilder()
                .setHost("")
                .setRpcPort(-1)
                .setTrackingUrl("")
                .build();
        connection.call(REGISTER, request, reply -> {
            responseId = 0;
            holdings.registered(
                    attempt.toByteArray(),
                    reply.as(RegisterApplicationMasterResponseProto.parser())
                            .getSchedulerResourceTypesList()
                            .contains(SchedulerResourceTypes.CPU));
            rest(loop.random().nextLong(poll.toNanos() + 1)); // Masters that start together must not poll together.
        });
    }

    private void rest(long nanos) {
        if (finishing) {
            unregister();
        } else {
            state = State.RESTING;
            loop.at(loop.nanos() + nanos, this::allocate);
        }
    }

    private void allocate() {
        if (finishing) {
            return;
        }
        state = State.CALLING;
        long sentNanos = loop.nanos();
        Encoder out = commons.encoder().clear();
        holdings.writeTo(out, sentNanos);
        connection.call(
                ALLOCATE,
                out.number(AllocateRequestProto.RESPONSE_ID_FIELD_NUMBER, responseId)
                        .toBytes(),
                orRegisterAgain(response -> {
                    long now = loop.nanos();
                    commons.meter().polls.record(now - sentNanos);
                    polls++;
                    responseId = response.number(AllocateResponseProto.RESPONSE_ID_FIELD_NUMBER, 0);
                    Decoder newToken = response.content(AllocateResponseProto.AM_RM_TOKEN_FIELD_NUMBER);
                    if (newToken.length() > 0) {
                        connection.use(newToken.as(TokenProto.parser()));
                    }
                    holdings.receive(response, now);
                    rest(poll.toNanos());
                }));
    }

    /** An unmanaged master has nothing to wait for once the manager has heard it. */
    private void unregister() {
        state = State.CALLING;
        holdings.abandon();
        FinishApplicationMasterRequestProto request = FinishApplicationMasterRequestProto.newBuilder()
                .setFinalApplicationStatus(FinalApplicationStatusProto.APP_SUCCEEDED)
                .setDiagnostics("")
                .setTrackingUrl("")
                .build();
        connection.call(FINISH, request, orRegisterAgain(reply -> {
            state = State.FINISHED;
            connection.close();
            whenFinished.accept(this, attempt.getApplicationId());
        }));
    }

    private Reply orRegisterAgain(Reply reply) {
        return Reply.of(reply, refusal -> {
            if (!refusal.is(ApplicationMasterNotRegisteredException.class)) {
                throw refusal.fatal();
            }
            register();
        });
    }
}
