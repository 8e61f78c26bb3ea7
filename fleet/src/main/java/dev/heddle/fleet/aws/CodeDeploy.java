package dev.heddle.fleet.aws;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.bundle.Archive;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.bundle.ServiceProbes;
import dev.heddle.fleet.bundle.StandaloneBundle;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.provider.Deployer;
import dev.heddle.fleet.repository.Repository;
import dev.heddle.fleet.trust.FleetKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.codedeploy.CodeDeployClient;
import software.amazon.awssdk.services.codedeploy.model.BundleType;
import software.amazon.awssdk.services.codedeploy.model.DeploymentDoesNotExistException;
import software.amazon.awssdk.services.codedeploy.model.DeploymentInfo;
import software.amazon.awssdk.services.codedeploy.model.DeploymentStatus;
import software.amazon.awssdk.services.codedeploy.model.RevisionLocationType;
import software.amazon.awssdk.services.codedeploy.model.S3Location;

/**
 * Rollouts by CodeDeploy, in the deployment group that has the Auto Scaling group's name. A deployment is recorded only after it
 * is created. A crash between the two repeats it, which does no harm, since a group has one deployment at a time. For one thread.
 */
public final class CodeDeploy implements Deployer {
    private static final String APPLICATION = Account.PREFIX + "codedeploy";
    private static final Set<DeploymentStatus> ENDED =
            Set.of(DeploymentStatus.SUCCEEDED, DeploymentStatus.FAILED, DeploymentStatus.STOPPED);

    /** The target's last deployment, and the attempt of its orders that it serves. */
    record Sent(long attempt, String id) {}

    private record Uploaded(Release release, S3Location location) {}

    private final CodeDeployClient client;
    private final S3Repository repository;
    private final FleetKey key;
    private final Target target;
    private final String application;
    private final String group;
    private final String sentKey;
    private @Nullable Uploaded uploaded;

    /** The target's values must choose CodeDeploy. */
    public CodeDeploy(Account account, Target target, Values values, Repository repository, FleetKey key) {
        if (!(repository instanceof S3Repository bucket)) {
            throw values.invalid(
                    APPLICATION, "CodeDeploy takes its packages from S3. Set fleet.repository to s3://BUCKET/PREFIX.");
        }
        ServiceProbes probes = ServiceProbes.read(values);
        if (probes.start().isPresent() || probes.busy().isPresent()) {
            throw values.invalid(
                    APPLICATION,
                    "CodeDeploy's agent runs no probes. Blank fleet.drain.start and fleet.drain.busy, and drain in the ApplicationStop hook.");
        }
        this.repository = bucket;
        this.key = key;
        this.target = target;
        client = account.client(CodeDeployClient.builder());
        application = values.required(APPLICATION, "CodeDeploy's application").strip();
        group = AwsProvider.groupName(target, values);
        sentKey = "targets/" + target + "/deployment";
    }

    public static boolean isChosen(Values values) {
        return values.text(APPLICATION).isPresent();
    }

    @Override
    public Optional<Outcome> deploy(Release release, long attempt) {
        Optional<Sent> sent = sent().filter(last -> last.attempt() >= attempt);
        if (sent.isEmpty() && stopBefore(attempt)) {
            repository.write(sentKey, key.sign(sentKey, new Sent(attempt, create(release))));
        }
        return sent.filter(last -> last.attempt() == attempt)
                .flatMap(last -> describe(last.id()))
                .filter(deployment -> ENDED.contains(deployment.status()))
                .map(CodeDeploy::outcome);
    }

    @Override
    public boolean stopBefore(long attempt) {
        Optional<String> active = sent().filter(last -> last.attempt() < attempt)
                .flatMap(last -> describe(last.id()))
                .filter(deployment -> !ENDED.contains(deployment.status()))
                .map(DeploymentInfo::deploymentId);
        active.ifPresent(id -> Account.call(
                "stop the deployment " + id,
                () -> client.stopDeployment(request -> request.deploymentId(id).autoRollbackEnabled(false))));
        return active.isEmpty();
    }

    /** CodeDeploy's own rollback is off, so that the orders always say what the hosts run. */
    private String create(Release release) {
        if (uploaded == null || !uploaded.release().equals(release)) {
            uploaded = new Uploaded(release, upload(release));
        }
        S3Location location = uploaded.location();
        return Account.call(
                        "deploy to the group %s of %s".formatted(group, application),
                        () -> client.createDeployment(request -> request.applicationName(application)
                                .deploymentGroupName(group)
                                .description("Version " + release.version())
                                .autoRollbackConfiguration(rollback -> rollback.enabled(false))
                                .revision(revision -> revision.revisionType(RevisionLocationType.S3)
                                        .s3Location(location))))
                .deploymentId();
    }

    private S3Location upload(Release release) {
        Path scratch = null;
        try {
            scratch = Files.createTempDirectory("heddle-revision");
            Path zip = StandaloneBundle.write(
                    release.unpack(
                            repository,
                            target,
                            scratch.resolve("package.zip"),
                            Files.createDirectory(scratch.resolve("package"))),
                    target,
                    release.version(),
                    Files.createDirectory(scratch.resolve("bundle")));
            S3Repository.Placed placed = repository.place("revisions/" + Archive.sha256(zip) + ".zip", zip);
            // With the tag, the agent refuses a file that someone has replaced.
            return S3Location.builder()
                    .bucket(placed.bucket())
                    .key(placed.key())
                    .eTag(placed.tag())
                    .bundleType(BundleType.ZIP)
                    .build();
        } catch (IOException e) {
            throw new FleetException(
                    "Version %s could not be packed for CodeDeploy: %s"
                            .formatted(release.version(), FleetException.describe(e)),
                    e);
        } finally {
            FileUtils.deleteQuietly(scratch == null ? null : scratch.toFile());
        }
    }

    private Optional<Sent> sent() {
        return repository.read(sentKey).map(stored -> key.openSigned(sentKey, stored.content(), Sent.class));
    }

    /** A deployment that is very new may be missing. */
    private Optional<DeploymentInfo> describe(String id) {
        return Account.call("read the deployment " + id, () -> {
            try {
                return Optional.of(client.getDeployment(request -> request.deploymentId(id))
                        .deploymentInfo());
            } catch (DeploymentDoesNotExistException e) {
                return Optional.empty();
            }
        });
    }

    private static Outcome outcome(DeploymentInfo deployment) {
        if (deployment.status() == DeploymentStatus.SUCCEEDED) {
            return new Outcome("");
        }
        return new Outcome("CodeDeploy's %s %s.%s"
                .formatted(
                        deployment.deploymentId(),
                        deployment.status() == DeploymentStatus.STOPPED ? "was stopped" : "failed",
                        Optional.ofNullable(deployment.errorInformation())
                                .map(error -> error.message())
                                .map(text -> " " + text)
                                .orElse("")));
    }
}
