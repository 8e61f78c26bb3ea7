package dev.heddle.agent.shipping;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.logs.Outlet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** For a site that ships nothing. An application that asks for it runs all the same, and its logs wait for nothing. */
final class NoBroker implements Outlet {
    private static final Logger LOG = LoggerFactory.getLogger(NoBroker.class);

    @Override
    public void follow(Account owner, ContainerId container) {
        LOG.warn("The logs of {} are not shipped as it asks, because {} is not set", container, Topic.SERVERS);
    }

    @Override
    public boolean hasTaken(Account owner, ContainerId container, List<UserFiles.Entry> logs) {
        return true;
    }

    @Override
    public void forget(Predicate<ContainerId> gone) {}

    @Override
    public Optional<String> trouble() {
        return Optional.empty();
    }

    @Override
    public void close() {}
}
