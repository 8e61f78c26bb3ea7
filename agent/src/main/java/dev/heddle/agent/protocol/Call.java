package dev.heddle.agent.protocol;

import dev.heddle.agent.container.Grant;
import dev.heddle.agent.container.RefusedException;
import dev.heddle.agent.disk.Layout;
import dev.heddle.yarn.security.Audit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call to the {@link ContainerEndpoint}, about several containers, each of which succeeds or fails alone. It keeps the caller
 * to its own application, and writes the audit log. For the call's handler thread only.
 */
final class Call {
    static final String REPORT = "report on";

    private static final Logger LOG = LoggerFactory.getLogger(Call.class);
    private static final int MAX_CONTAINERS = 4096;

    interface Step {
        void run() throws YarnException, RefusedException;
    }

    final NMTokenIdentifier caller = caller();
    final List<ContainerId> done = new ArrayList<>();
    final Map<ContainerId, SerializedException> failed = new HashMap<>();

    private final Audit.Who who = new Audit.Who(
            caller.getApplicationSubmitter(),
            "token",
            caller.getApplicationAttemptId().toString(),
            Server.getRemoteAddress());
    private final Keys keys;
    private final Audit audit;

    Call(int containers, Keys keys, Audit audit) throws YarnException, IOException {
        if (containers > MAX_CONTAINERS) {
            throw new YarnException("The call names %d containers, and the limit is %d. Split it."
                    .formatted(containers, MAX_CONTAINERS));
        }
        this.keys = keys;
        this.audit = audit;
    }

    private static NMTokenIdentifier caller() throws YarnException, IOException {
        return UserGroupInformation.getCurrentUser().getTokenIdentifiers().stream()
                .filter(NMTokenIdentifier.class::isInstance)
                .map(NMTokenIdentifier.class::cast)
                .findAny()
                .orElseThrow(() -> new YarnException("The connection carries no node token."));
    }

    List<Grant> verify(String verb, List<Token> tokens) throws InvalidToken {
        List<Grant> grants = new ArrayList<>();
        try {
            for (Token token : tokens) {
                grants.add(keys.verify(token));
            }
        } catch (InvalidToken e) {
            audit.refused(who, verb, "a container", String.valueOf(e.getMessage()));
            throw e;
        }
        return grants;
    }

    void attempt(String verb, ContainerId id, Step step) {
        try {
            perform(verb, id, step);
            done.add(id);
        } catch (YarnException e) {
            fail(id, e);
        }
    }

    /** Every call about a container comes through here. Masters ask for reports too often for those to be noted. */
    void perform(String verb, ContainerId id, Step step) throws YarnException {
        if (!caller.getApplicationAttemptId().getApplicationId().equals(Layout.applicationOf(id))) {
            String why = "%s may not %s %s, which belongs to another application."
                    .formatted(caller.getApplicationAttemptId(), verb, id);
            audit.refused(who, verb, id.toString(), why);
            throw new YarnException(why);
        }
        boolean isNoted = !verb.equals(REPORT);
        try {
            step.run();
        } catch (RefusedException | IllegalArgumentException | YarnException e) {
            YarnException refusal = e instanceof YarnException own
                    ? own
                    : new YarnException("Cannot %s %s: %s.".formatted(verb, id, e.getMessage()));
            if (isNoted) {
                audit.failed(who, verb, id.toString(), String.valueOf(refusal.getMessage()));
            }
            throw refusal;
        }
        if (isNoted) {
            audit.allowed(who, verb, id.toString());
        }
    }

    /** Clients rebuild the exception by its class name, so it must be one of Hadoop's. */
    private void fail(ContainerId id, YarnException refusal) {
        LOG.info("Refused a call from {}: {}", caller.getApplicationAttemptId(), refusal.getMessage());
        failed.put(id, SerializedException.newInstance(refusal));
    }
}
