package dev.heddle.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cli.reach.ManagerCall;
import dev.heddle.cli.shell.Failure;
import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerFactory;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.jspecify.annotations.Nullable;

/** The credentials of a run's containers. Under Kerberos their nodes need them too, for the master's jars and for the logs. */
final class JobTokens {
    private JobTokens() {}

    /** Tokens for the default file system and the one for logs, and the container in which this command runs, if in one. */
    static @Nullable ByteBuffer forMaster(Configuration hadoop) throws IOException {
        Credentials credentials = held();
        if (UserGroupInformation.isSecurityEnabled()) {
            List<Path> places = new ArrayList<>(List.of(new Path(FileSystem.getDefaultUri(hadoop))));
            if (hadoop.getBoolean(YarnConfiguration.LOG_AGGREGATION_ENABLED, false)) {
                places.add(new LogAggregationFileControllerFactory(new Configuration(hadoop))
                        .getFileControllerForWrite()
                        .getRemoteRootLogDir());
            }
            for (Path place : places) {
                place.getFileSystem(hadoop).addDelegationTokens(renewer(hadoop), credentials);
            }
        }
        String container = System.getenv(ApplicationConstants.Environment.CONTAINER_ID.name());
        if (container != null) {
            credentials.addSecretKey(new Text(Secrets.CONTAINER_SECRET), container.getBytes(UTF_8));
        }
        return onWire(credentials);
    }

    static @Nullable ByteBuffer forTask() throws IOException {
        return onWire(held());
    }

    /** Those of this process, but for the one that makes it a master. */
    private static Credentials held() throws IOException {
        Credentials held = new Credentials();
        if (UserGroupInformation.isSecurityEnabled()) {
            UserGroupInformation.getCurrentUser().getCredentials().getTokenMap().forEach((alias, token) -> {
                if (!token.getKind().equals(AMRMTokenIdentifier.KIND_NAME)) {
                    held.addToken(alias, token);
                }
            });
        }
        return held;
    }

    /** HDFS keeps only its short name, which both managers of a pair have. */
    private static String renewer(Configuration hadoop) throws IOException {
        String principal = hadoop.getTrimmed(YarnConfiguration.RM_PRINCIPAL, "");
        if (principal.isEmpty()) {
            throw new Failure("Set %s, which names the manager.".formatted(YarnConfiguration.RM_PRINCIPAL));
        }
        return SecurityUtil.getServerPrincipal(
                principal, ManagerCall.managers(hadoop).get(0).getHostName());
    }

    private static @Nullable ByteBuffer onWire(Credentials credentials) throws IOException {
        return credentials.numberOfTokens() + credentials.numberOfSecretKeys() == 0
                ? null
                : ByteBuffer.wrap(Secrets.onWire(credentials).toByteArray());
    }
}
