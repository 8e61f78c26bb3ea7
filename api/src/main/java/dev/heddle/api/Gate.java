package dev.heddle.api;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where every HTTP request is let in or turned away. Any thread may call it. */
public interface Gate {
    /** What a request sets out to do, as far as its method and path say. */
    enum Intent {
        /** A probe or a page's file, which anyone may have. */
        PUBLIC,
        READ,
        CHANGE
    }

    /**
     * A request, before its body is read.
     *
     * @param what its method and path, for the audit log
     * @param address the IP address at the other end of its connection
     */
    record Knock(
            Intent intent,
            String what,
            Function<String, @Nullable String> header,
            Function<String, @Nullable String> parameter,
            String address) {}

    /** A request that has been let in. It counts against its user's limits until it is closed. */
    interface Visit extends AutoCloseable {
        /** The cluster as this caller may see and change it. */
        Management cluster();

        /** Empty for a caller that has not signed in. */
        Optional<String> user();

        boolean isAdministrator();

        /** Refuses if the caller is sending another large body already. */
        void admitLargeBody();

        /** To be added to the reply. */
        Map<String, String> replyHeaders();

        /** The {@code Set-Cookie} header that a browser which has shown a token needs in order to open pages, if it lacks one. */
        Optional<String> startSession();

        /** The {@code Set-Cookie} header that takes that away. */
        String endSession();

        @Override
        void close();
    }

    /** Throws an {@link ApiException} for a caller that is not let in. */
    Visit enter(Knock knock);

    /** Records a request that the console itself has refused. */
    void turnedAway(Knock knock, String cause);

    /** The {@code WWW-Authenticate} header of a reply with status 401. */
    String challenge();
}
