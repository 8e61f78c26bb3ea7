package dev.heddle.agent.logs;

import static java.util.stream.Collectors.toMap;

import dev.heddle.agent.files.FreshTokens;
import dev.heddle.agent.files.UserFiles;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.output.ProxyOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.LogAggregationUtils;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerContext;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at writing some of an application's logs, as its owner, to a file that {@code yarn logs} reads. It succeeds only when
 * the file is in place and has been read back.
 */
final class Uploader {
    private static final Logger LOG = LoggerFactory.getLogger(Uploader.class);

    private final Configuration hadoop;
    private final LocalLogs local;
    private final Throttle throttle;
    private final NodeId node;
    private final LogBundle bundle;
    private final FreshTokens tokens;
    private final LogAggregationFileController format;
    private final Path usual;

    Uploader(
            Configuration hadoop,
            LocalLogs local,
            Throttle throttle,
            NodeId node,
            LogBundle bundle,
            FreshTokens tokens) {
        // Hadoop's writers set their umask in the configuration that they are given.
        this.hadoop = new Configuration(hadoop);
        this.local = local;
        this.throttle = throttle;
        this.node = node;
        this.bundle = bundle;
        this.tokens = tokens;
        format = new LogAggregationFileControllerFactory(this.hadoop).getFileControllerForWrite();
        usual = format.getRemoteNodeLogFileForApp(
                bundle.application(), bundle.owner().name(), node);
    }

    /** An application that has been on this node before gets a second part. */
    void upload(SortedMap<ContainerId, List<UserFiles.Entry>> logs) throws IOException, InterruptedException {
        asOwner(store -> put(store, logs, store.exists(usual) ? nextPart() : usual));
    }

    /** Adds a part, and then deletes this node's oldest beyond {@code maxParts}. */
    void uploadPart(SortedMap<ContainerId, List<UserFiles.Entry>> logs, int maxParts)
            throws IOException, InterruptedException {
        asOwner(store -> {
            Path part = nextPart();
            put(store, logs, part);
            prune(store, part, maxParts);
        });
    }

    private interface Work {
        void on(FileSystem store) throws Exception;
    }

    private void asOwner(Work work) throws IOException, InterruptedException {
        format.verifyAndCreateRemoteLogDir();
        bundle.owner().actAs(tokens.over(bundle.application(), bundle.tokens()), () -> {
            format.createAppDir(bundle.owner().name(), bundle.application(), UserGroupInformation.getCurrentUser());
            work.on(usual.getFileSystem(hadoop));
            return usual;
        });
    }

    /** As YARN names rolled files. */
    private Path nextPart() {
        return usual.suffix("_" + System.currentTimeMillis());
    }

    private Path draft() {
        return usual.suffix(LogAggregationUtils.TMP_FILE_SUFFIX);
    }

    private void put(FileSystem store, SortedMap<ContainerId, List<UserFiles.Entry>> logs, Path file) throws Exception {
        UserGroupInformation user = UserGroupInformation.getCurrentUser();
        try {
            write(logs, file, user);
            // Hadoop's writers swallow a failed close and a failed rename. Reading the index catches both.
            if (!user.getShortUserName().equals(format.getApplicationOwner(file, bundle.application()))) {
                throw new IOException(file + " cannot be read back");
            }
        } catch (Exception e) {
            store.delete(file, false);
            store.delete(draft(), false);
            throw e;
        }
        LOG.info("Uploaded logs of {} to {}", bundle.application(), file);
    }

    /** Hadoop's own pruning deletes before it knows that the upload has worked, and takes port 4545's parts for port 454's. */
    private void prune(FileSystem store, Path newest, int maxParts) {
        Pattern ours = Pattern.compile(Pattern.quote(usual.getName()) + "(_\\d+)?");
        try {
            List<FileStatus> surplus = Stream.of(store.listStatus(
                            usual.getParent(),
                            path -> ours.matcher(path.getName()).matches()
                                    && !path.getName().equals(newest.getName())))
                    .sorted(Comparator.comparing(FileStatus::getPath).reversed())
                    .skip(maxParts - 1L)
                    .toList();
            for (FileStatus part : surplus) {
                store.delete(part.getPath(), false);
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete the oldest uploaded logs of {}: {}", bundle.application(), e.toString());
        }
    }

    private void write(SortedMap<ContainerId, List<UserFiles.Entry>> logs, Path file, UserGroupInformation user)
            throws Exception {
        Map<ApplicationAccessType, String> acls = bundle.acls().entrySet().stream()
                .collect(toMap(acl -> ApplicationAccessType.valueOf(acl.getKey()), Map.Entry::getValue));
        // Never in Hadoop's rolling mode, where IFile appends to the one file and a failure could spoil it all.
        LogAggregationFileControllerContext context = new LogAggregationFileControllerContext(
                file, draft(), false, -1, bundle.application(), acls, node, user);
        format.initializeWriter(context);
        try {
            for (Map.Entry<ContainerId, List<UserFiles.Entry>> container : logs.entrySet()) {
                new ContainerFiles(container.getKey()).upload(container.getValue());
            }
            context.setUploadedLogsInThisCycle(true);
            context.setLogUploadTimeStamp(System.currentTimeMillis());
            format.postWrite(context);
        } finally {
            format.closeWriter();
        }
    }

    /** Hadoop's own class follows links, and skips a file that it cannot read, which would then be deleted. */
    private final class ContainerFiles extends LogValue {
        private final ContainerId container;
        private final Map<File, UserFiles.Entry> logs = new LinkedHashMap<>();
        private boolean throttled;

        ContainerFiles(ContainerId container) {
            super(List.of(), container, bundle.owner().name());
            this.container = container;
        }

        void upload(List<UserFiles.Entry> chosen) throws IOException {
            try {
                // One format opens the files by itself, and can be held back only between containers.
                for (UserFiles.Entry log : chosen) {
                    logs.put(local.pin(log).toFile(), log);
                }
                format.write(new LogKey(container), this);
                throttle.pass(
                        throttled
                                ? 0
                                : chosen.stream()
                                        .mapToLong(UserFiles.Entry::bytes)
                                        .sum());
            } finally {
                for (Map.Entry<File, UserFiles.Entry> pinned : logs.entrySet()) {
                    local.unpin(pinned.getValue(), pinned.getKey().toPath());
                }
            }
        }

        @Override
        public Set<File> getPendingLogFilesToUploadForThisContainer() {
            return logs.keySet();
        }

        @Override
        public void write(DataOutputStream out, Set<File> pending) throws IOException {
            throttled = true;
            OutputStream slowly = new ProxyOutputStream(out) {
                @Override
                protected void beforeWrite(int bytes) throws IOException {
                    throttle.pass(bytes);
                }
            };
            for (UserFiles.Entry log : logs.values()) {
                out.writeUTF(log.name());
                long kept = log.bytes() - local.dropped(bundle.owner(), log);
                out.writeUTF(Long.toString(kept));
                if (local.copy(bundle.owner(), log, log.bytes() - kept, kept, slowly) != kept) {
                    throw new IOException(log.path() + " shrank while it was being uploaded");
                }
            }
        }
    }
}
