package dev.heddle.agent.logs;

import static java.util.stream.Collectors.toMap;

import dev.heddle.agent.files.UserFiles;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import org.apache.hadoop.conf.Configuration;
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

/** One try at writing one application's logs, as its owner, to the file that {@code yarn logs} reads. */
final class Uploader {
    private final Configuration hadoop;
    private final LocalLogs local;
    private final NodeId node;
    private final LogBundle bundle;
    private final LogAggregationFileController format;

    Uploader(Configuration hadoop, LocalLogs local, NodeId node, LogBundle bundle) {
        // Hadoop's writers set their umask in the configuration that they are given.
        this.hadoop = new Configuration(hadoop);
        this.local = local;
        this.node = node;
        this.bundle = bundle;
        this.format = new LogAggregationFileControllerFactory(this.hadoop).getFileControllerForWrite();
    }

    /** Returns only when the file is in place and has been read back. */
    void upload(SortedSet<ContainerId> containers) throws IOException, InterruptedException {
        format.verifyAndCreateRemoteLogDir();
        bundle.owner().actAs(bundle.tokens(), () -> {
            UserGroupInformation user = UserGroupInformation.getCurrentUser();
            format.createAppDir(bundle.owner().name(), bundle.application(), user);
            Path usual = format.getRemoteNodeLogFileForApp(
                    bundle.application(), bundle.owner().name(), node);
            FileSystem store = usual.getFileSystem(hadoop);
            // An agent that was stopped and started again uploads a second part, named as YARN names rolled files.
            Path file = store.exists(usual) ? usual.suffix("_" + System.currentTimeMillis()) : usual;
            try {
                write(containers, file, user);
                // Hadoop's writers swallow a failed close and a failed rename. Reading the index catches both.
                if (!user.getShortUserName().equals(format.getApplicationOwner(file, bundle.application()))) {
                    throw new IOException(file + " cannot be read back");
                }
            } catch (Exception e) {
                store.delete(file, false);
                throw e;
            }
            return file;
        });
    }

    private void write(SortedSet<ContainerId> containers, Path file, UserGroupInformation user) throws Exception {
        Map<ApplicationAccessType, String> acls = bundle.acls().entrySet().stream()
                .collect(toMap(acl -> ApplicationAccessType.valueOf(acl.getKey()), Map.Entry::getValue));
        LogAggregationFileControllerContext context = new LogAggregationFileControllerContext(
                file,
                file.suffix(LogAggregationUtils.TMP_FILE_SUFFIX),
                false,
                -1,
                bundle.application(),
                acls,
                node,
                user);
        format.initializeWriter(context);
        try {
            for (ContainerId container : containers) {
                format.write(new LogKey(container), new ContainerFiles(container));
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
        private final Map<File, UserFiles.Entry> logs = new LinkedHashMap<>();

        ContainerFiles(ContainerId container) throws IOException {
            super(List.of(), container, bundle.owner().name());
            for (UserFiles.Entry log : local.of(bundle.owner(), container)) {
                if (bundle.uploads(log.name())) {
                    // One format opens the files by itself.
                    logs.put(local.pin(log).toFile(), log);
                }
            }
        }

        @Override
        public Set<File> getPendingLogFilesToUploadForThisContainer() {
            return logs.keySet();
        }

        @Override
        public void write(DataOutputStream out, Set<File> pending) throws IOException {
            for (UserFiles.Entry log : logs.values()) {
                out.writeUTF(log.name());
                long kept = log.bytes() - local.dropped(bundle.owner(), log);
                out.writeUTF(Long.toString(kept));
                if (local.copy(bundle.owner(), log, log.bytes() - kept, kept, out) != kept) {
                    throw new IOException(log.path() + " shrank while it was being uploaded");
                }
            }
        }
    }
}
