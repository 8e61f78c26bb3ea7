package dev.heddle.store;

import dev.heddle.autoscale.size.Job;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.cluster.model.Durable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/** One write to a {@link Store}. */
public sealed interface Change {
    /** Deletes all that is stored of an application. */
    record Forget(ApplicationKey application) implements Change {}

    /** Deletes one record that is not among an application's. One that is not there is no error. */
    sealed interface Delete extends Change {}

    record RevokeAccessToken(String id) implements Delete {}

    record CancelDelegationToken(int sequence) implements Delete {}

    record ReleaseJobTokens(ApplicationKey application) implements Delete {}

    /** A record, which replaces the earlier one of its kind and id. */
    sealed interface Put extends Change {}

    record Core(Durable record) implements Put {}

    /** What the manager keeps of a submission beside the core's record. The store does not look inside. */
    record Launch(ApplicationKey application, ByteBuffer context) implements Put {}

    /**
     * The queue file that is in force.
     *
     * @param includes the text of each file that it includes, by name
     * @param editedFrom if an operator has edited it, the digest of the site's file that was last imported; else empty
     */
    record Queues(
            String kind, String file, String text, Map<String, String> includes, long importedMillis, String editedFrom)
            implements Put {}

    /** The keys that sign masters' tokens: the current one, and then the next while it is being handed out. */
    record MasterKeys(List<Key> keys) implements Put {
        public record Key(int id, ByteBuffer secret) {}
    }

    /** A recurring job's history. Slots are reused, so their number bounds the store. */
    record History(int slot, Job job) implements Put {}

    /**
     * One start of the manager.
     *
     * @param epoch is in the ids of the containers that it grants
     * @param clusterTimestamp is in the ids of the applications that it names, and in its container tokens
     */
    record Run(long epoch, long clusterTimestamp) implements Put {}

    /**
     * A token for scripts that call over HTTP.
     *
     * @param sha256 the digest of its secret, which is itself never stored
     */
    record AccessToken(String id, String user, String name, String sha256, long createdMillis, long expiresMillis)
            implements Put {}

    /**
     * One of the manager's own delegation tokens.
     *
     * @param identifier as its holder presents it
     * @param expiresMillis unless it is renewed before then
     */
    record DelegationToken(int sequence, ByteBuffer identifier, ByteBuffer password, long expiresMillis)
            implements Put {}

    /**
     * The secrets that the manager keeps for an application under Kerberos. {@link Forget} leaves them, since they are
     * needed until its logs are uploaded.
     *
     * @param clientSecret is behind the tokens with which clients call its masters
     * @param submitted the tokens that came with it and that the manager renews, in Hadoop's storage format
     * @param fresh those that the manager has fetched for it since, in the same format
     * @param settings how to reach the services that issued them, beyond what the site's files say
     * @param cancelAtEnd whether the submitted ones are cancelled when it no longer needs them
     */
    record JobTokens(
            ApplicationKey application,
            String user,
            ByteBuffer clientSecret,
            ByteBuffer submitted,
            ByteBuffer fresh,
            Map<String, String> settings,
            boolean cancelAtEnd)
            implements Put {}
}
