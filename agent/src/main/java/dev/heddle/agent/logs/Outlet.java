package dev.heddle.agent.logs;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Where the lines of an application that ships its logs must have gone before those may be deleted. Any thread may call it. */
public interface Outlet extends AutoCloseable {
    /** Has a container's lines sent, until it has ended and all are gone. It never waits. */
    void follow(Account owner, ContainerId container);

    /** Whether all of these logs of one container have been delivered. If not, they will be. */
    boolean hasTaken(Account owner, ContainerId container, List<UserFiles.Entry> logs);

    /** Gives up containers whose logs have been deleted. */
    void forget(Predicate<ContainerId> gone);

    /** Why lines are not being delivered just now. */
    Optional<String> trouble();

    @Override
    void close();
}
