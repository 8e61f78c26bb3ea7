package dev.heddle.console;

import dev.heddle.api.ApiException;
import dev.heddle.api.Gate;
import dev.heddle.api.Management;
import dev.heddle.api.OperatorToken;
import java.util.Map;
import java.util.Optional;

/** Lets anybody read, and the holder of the token change things. The real gate is tested on a real manager. */
record FakeGate(FakeCluster fake, OperatorToken token) implements Gate {
    @Override
    public Visit enter(Knock knock) {
        boolean isOperator = token.isPresentedBy(knock.header().apply("Authorization"));
        if (knock.intent() == Intent.CHANGE && !isOperator) {
            throw new ApiException(ApiException.Code.UNAUTHORIZED, "Show the operator.token.");
        }
        return new FakeVisit(
                fake.served(),
                isOperator ? Optional.of("operator") : Optional.empty(),
                isOperator,
                Map.of(),
                Optional.empty(),
                "");
    }

    @Override
    public void turnedAway(Knock knock, String cause) {}

    @Override
    public String challenge() {
        return "Bearer";
    }

    private record FakeVisit(
            Management cluster,
            Optional<String> user,
            boolean isAdministrator,
            Map<String, String> replyHeaders,
            Optional<String> startSession,
            String endSession)
            implements Visit {
        @Override
        public void admitLargeBody() {}

        @Override
        public void close() {}
    }
}
