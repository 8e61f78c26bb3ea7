package dev.heddle.agent.web;

import dev.heddle.agent.SecurityConfig;
import dev.heddle.agent.container.Supervisor;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.launch.NodeAddress;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.LogKeeper;
import dev.heddle.agent.meter.MemoryPolicy;
import dev.heddle.agent.meter.Meter;
import dev.heddle.agent.shell.Shells;
import dev.heddle.agent.users.HardLinks;
import dev.heddle.yarn.security.Audit;
import dev.heddle.yarn.security.WebSignIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** What the routes read, and where they open shells. */
public record NodeView(
        NodeAddress address,
        Instant startedAt,
        Offer offer,
        Supervisor supervisor,
        NodeHealth health,
        Meter meter,
        BooleanSupplier isRegistered,
        Supplier<String> consoleUrl,

        Logs logs,
        Shells shells,
        Access access) {
    /**
     * What decides who is answered.
     *
     * @param keys the manager's, by their ids
     */
    public record Access(
            SecurityConfig config,
            WebSignIn signIn,
            IntFunction<Optional<ByteString>> keys,
            Configuration hadoop,
            Audit audit) {
        String scheme() {
            return config.tls().isPresent() ? "https" : "http";
        }
    }

    /**
     * What the node offers.
     *
     * @param memoryMb the manager may change it
     */
    public record Offer(LongSupplier memoryMb, int cores, MemoryPolicy memoryPolicy) {}

    public record Logs(LogKeeper owners, LocalLogs files, HardLinks links) {
        /** What is served of a container's log folder. A hard link may be any file of the disk, so it is left out. */
        List<UserFiles.Entry> of(Account owner, ContainerId container) throws IOException {
            List<UserFiles.Entry> served = new ArrayList<>();
            for (UserFiles.Entry log : files.of(owner, container)) {
                if (isOnlyThere(log.path())) {
                    served.add(log);
                }
            }
            return served;
        }

        private boolean isOnlyThere(Path log) throws IOException {
            Path applicationFolder = log.resolveSibling("..").normalize();
            try {
                return !Files.isSymbolicLink(applicationFolder) && !links.hasOtherNames(log);
            } catch (NoSuchFileException deletedMeanwhile) {
                return false;
            }
        }
    }
}
