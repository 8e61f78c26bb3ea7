package dev.heddle.manager.retention;

import dev.heddle.cluster.id.ApplicationKey;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.yarn.logaggregation.LogAggregationUtils;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileController;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One walk over {@code ROOT/USER/bucket-SUFFIX/NNNN/APPLICATION} for each format. A folder that fails does not stop it. */
final class Sweep {
    private static final Logger LOG = LoggerFactory.getLogger(Sweep.class);

    private final long cutoffMillis;
    private final Predicate<ApplicationKey> isNeeded;
    private final BooleanSupplier isCancelled;

    private int deleted;
    private int failures;
    private @Nullable String firstFailure;

    /**
     * Deletes nothing yet.
     *
     * @param isCancelled true once this manager is no longer the one that knows what runs
     */
    Sweep(long cutoffMillis, Predicate<ApplicationKey> isNeeded, BooleanSupplier isCancelled) {
        this.cutoffMillis = cutoffMillis;
        this.isNeeded = isNeeded;
        this.isCancelled = isCancelled;
    }

    void run(Configuration hadoop) throws IOException {
        for (LogAggregationFileController format :
                new LogAggregationFileControllerFactory(hadoop).getConfiguredLogAggregationFileControllerList()) {
            Path root = format.getRemoteRootLogDir();
            String buckets = LogAggregationUtils.getBucketSuffix() + format.getRemoteRootLogDirSuffix();
            try (FileSystem store = FileSystem.newInstance(root.toUri(), hadoop)) {
                inEachFolder(
                        store,
                        root,
                        user -> inEachFolder(
                                store,
                                new Path(user.getPath(), buckets),
                                bucket -> inEachFolder(store, bucket.getPath(), logs -> deleteIfOld(store, logs))));
            }
        }
        if (deleted > 0) {
            LOG.info("Deleted the uploaded logs of {} applications, which were past their retention", deleted);
        }
        if (failures > 0 && !isCancelled.getAsBoolean()) {
            LOG.warn("{} folders of uploaded logs could not be swept. The first: {}", failures, firstFailure);
        }
    }

    private interface Step {
        void take(FileStatus folder) throws IOException;
    }

    private void inEachFolder(FileSystem store, Path parent, Step step) {
        attempt(parent, () -> {
            RemoteIterator<FileStatus> children = store.listStatusIterator(parent);
            while (!isCancelled.getAsBoolean() && children.hasNext()) {
                FileStatus child = children.next();
                if (child.isDirectory()) {
                    attempt(child.getPath(), () -> step.take(child));
                }
            }
        });
    }

    private void deleteIfOld(FileSystem store, FileStatus logs) throws IOException {
        boolean mayGo = logs.getModificationTime() < cutoffMillis
                && ApplicationKey.parse(logs.getPath().getName())
                        .filter(isNeeded.negate())
                        .isPresent();
        if (mayGo && isAllOld(store, logs.getPath()) && !isCancelled.getAsBoolean()) {
            if (!store.delete(logs.getPath(), true)) {
                throw new IOException("it was not deleted");
            }
            deleted++;
        }
    }

    /** Object stores keep no time for a folder. */
    private boolean isAllOld(FileSystem store, Path folder) throws IOException {
        RemoteIterator<FileStatus> files = store.listStatusIterator(folder);
        while (files.hasNext()) {
            if (files.next().getModificationTime() >= cutoffMillis) {
                return false;
            }
        }
        return true;
    }

    private interface Action {
        void run() throws IOException;
    }

    private void attempt(Path folder, Action action) {
        try {
            action.run();
        } catch (FileNotFoundException gone) {
            // Nothing has been uploaded there, or somebody else has deleted it.
        } catch (IOException e) {
            if (failures++ == 0) {
                firstFailure = folder + ": " + e.toString().lines().findFirst().orElse("");
            }
        }
    }
}
