package dev.heddle.agent.disk;

import dev.heddle.agent.files.Account;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** The paths under one local or log folder. Shuffle services and log readers know them, so they are YARN's. */
public final class Layout {
    private Layout() {}

    public static Path publicCache(Path local) {
        return local.resolve("filecache");
    }

    public static Path users(Path local) {
        return local.resolve("usercache");
    }

    public static Path user(Path local, Account user) {
        return users(local).resolve(user.name());
    }

    public static Path privateCache(Path local, Account user) {
        return user(local, user).resolve("filecache");
    }

    public static Path applications(Path local, Account user) {
        return user(local, user).resolve("appcache");
    }

    public static Path application(Path local, Account user, ApplicationId application) {
        return applications(local, user).resolve(application.toString());
    }

    public static Path applicationCache(Path local, Account user, ApplicationId application) {
        return application(local, user, application).resolve("filecache");
    }

    public static Path container(Path local, Account user, ContainerId container) {
        return application(local, user, applicationOf(container)).resolve(container.toString());
    }

    /** A fresh name beside {@code tree}, for a tree that is half written or half deleted. Nothing takes it for whole. */
    public static Path scratchBeside(Path tree) {
        return tree.resolveSibling("scratch-" + UUID.randomUUID());
    }

    public static Path applicationLogs(Path log, ApplicationId application) {
        return log.resolve(application.toString());
    }

    public static Path containerLogs(Path log, ContainerId container) {
        return applicationLogs(log, applicationOf(container)).resolve(container.toString());
    }

    public static ApplicationId applicationOf(ContainerId container) {
        return container.getApplicationAttemptId().getApplicationId();
    }
}
