package dev.heddle.fleet.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.fleet.Tree;
import dev.heddle.fleet.bundle.AppSpec;
import dev.heddle.fleet.bundle.Archive;
import dev.heddle.fleet.bundle.Bundle;
import dev.heddle.fleet.bundle.Catalog;
import dev.heddle.fleet.bundle.Release;
import dev.heddle.fleet.config.Layers;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.Values;
import dev.heddle.fleet.group.Group;
import dev.heddle.fleet.group.Host;
import dev.heddle.fleet.orders.Orders;
import dev.heddle.fleet.repository.FolderRepository;
import dev.heddle.fleet.trust.FleetKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.codedeploy.CodeDeployClient;
import software.amazon.awssdk.services.s3.S3Client;

/** The bucket is moto's. Each step is taken by a new group, as after a crash. */
@Tag("slow")
class CodeDeployTest {
    private static final Target TARGET = Target.parse("east/prod/web/one");
    private static final String GREETING = "it's $(id) `id` \\n";
    private static Moto moto;
    private static S3Client s3;

    @TempDir
    Path folder;

    private final CodeDeployStub codeDeploy = new CodeDeployStub();
    private final AwsStub scaling = new AwsStub();
    private final QueryServer server = new QueryServer(scaling);
    private final FleetKey key = FleetKey.generate();
    private final Values values = QueryServer.values(
            moto.port(),
            "fleet.aws.codedeploy",
            "web",
            "fleet.aws.group",
            "own",
            "place",
            "s3://fleet/" + UUID.randomUUID());
    private final S3Repository repository = new S3Repository(moto.account(), values, "place");

    CodeDeployTest() throws IOException {}

    @BeforeAll
    static void startMoto(@TempDir Path logs) throws IOException {
        moto = Moto.start(logs);
        s3 = moto.account().client(S3Client.builder().forcePathStyle(true));
        s3.createBucket(request -> request.bucket("fleet"));
    }

    @AfterAll
    static void stopMoto() {
        if (moto != null) {
            moto.close();
        }
    }

    @AfterEach
    void stop() {
        codeDeploy.close();
        server.close();
    }

    @Test
    void motoTakesADeploymentOfAGroupThatExists() throws IOException {
        CodeDeployClient client = moto.account().client(CodeDeployClient.builder());
        CodeDeploy deployer = new CodeDeploy(moto.account(), TARGET, values, repository, key);
        Release release = pack("1");
        client.createApplication(request -> request.applicationName("web").computePlatform("Server"));
        assertThatThrownBy(() -> deployer.deploy(release, 1))
                .hasMessageContaining("group own of web", "does not exist");

        client.createDeploymentGroup(request -> request.applicationName("web")
                .deploymentGroupName("own")
                .serviceRoleArn("arn:aws:iam::123456789012:role/deploy"));
        assertThat(deployer.deploy(release, 1)).isEmpty();
        assertThat(client.listDeployments().deployments()).hasSize(1);
    }

    @Test
    void aFailedOrAbandonedVersionIsReplacedByTheOldOne() throws IOException {
        group().growTo(2);
        group().deploy(pack("1"));
        end("Succeeded");
        assertThat(group().hosts()).hasSize(2).allMatch(Host::isReady);

        group().deploy(pack("2"));
        end("Failed");
        end("Succeeded");
        assertThat(group().orders().failure()).isEqualTo("CodeDeploy's d-2 failed. Too many instances failed.");

        group().deploy(pack("3"));
        end("InProgress");
        group().rollBack();
        end("Succeeded");

        assertThat(codeDeploy.requests)
                .extracting(request -> request.get("description").asText())
                .containsExactly("Version 1", "Version 2", "Version 1", "Version 3", "Version 1");
        assertThat(codeDeploy.requests.get(4).get("revision"))
                .isEqualTo(codeDeploy.requests.get(0).get("revision"));
        assertThat(group().orders().history())
                .extracting(Orders.Event::text)
                .contains("Deployed 1")
                .endsWith("Rolled back to 1");

        group().retire(List.of("i-00001"), "a test", null);
        group().step();
        assertThat(scaling.desired).containsEntry("own", 1);
    }

    @Test
    void theBundleIsFilledInAndItsHooksGetValuesAsText() throws Exception {
        group().deploy(pack("1"));
        group().step();
        JsonNode location = codeDeploy.requests.get(0).at("/revision/s3Location");
        Path zip = folder.resolve("revision.zip");
        String tag = s3.getObject(
                        request -> request.bucket(location.get("bucket").asText())
                                .key(location.get("key").asText()),
                        zip)
                .eTag();
        assertThat(tag).isEqualTo(location.get("eTag").toString());

        Path root = Files.createDirectory(folder.resolve("unpacked"));
        Archive.unpack(zip, "revision", root);
        AppSpec spec = Bundle.in(root).appSpec();
        assertThat(root.resolve(spec.files().get(0).source())).hasContent(GREETING);
        assertThat(spec.permissions().get(0))
                .extracting(AppSpec.Permission::mode, AppSpec.Permission::onFolders)
                .containsExactly(0640, false);
        AppSpec.Hook hook = spec.hooks(AppSpec.Event.APPLICATION_START).get(0);
        assertThat(hook.runAs()).isEqualTo("web");
        ProcessBuilder script = new ProcessBuilder(root.resolve(hook.location()).toString());
        script.environment().putAll(Map.of("HEDDLE_HOST_ADDRESS", "127.0.0.1", "HEDDLE_HOST_DATA", folder.toString()));
        assertThat(new String(script.start().getInputStream().readAllBytes(), UTF_8))
                .isEqualTo("1 " + GREETING + GREETING);
    }

    @Test
    void whatItsAgentCannotDoIsRefused() {
        assertThatThrownBy(() -> new CodeDeploy(moto.account(), TARGET, values, new FolderRepository(folder), key))
                .hasMessageContaining("values.yaml:3", "from S3");
        assertThatThrownBy(() -> new CodeDeploy(
                        moto.account(),
                        TARGET,
                        values.under(QueryServer.values(1, "fleet.drain.busy", "true")),
                        repository,
                        key))
                .hasMessageContaining("runs no probes");
    }

    /** Steps until a deployment is under way and for a while after, and then gives it a status. */
    private void end(String status) {
        for (int i = 0; i < 3; i++) {
            group().step();
        }
        assertThat(codeDeploy.status).isEqualTo("InProgress");
        codeDeploy.status = status;
        group().step();
    }

    private Group group() {
        CodeDeploy deployer = new CodeDeploy(codeDeploy.account(), TARGET, values, repository, key);
        return new Group(
                TARGET, values, repository, key, server.provider("own", deployer), () -> null, InstantSource.system());
    }

    private Release pack(String version) throws IOException {
        Tree.write(
                folder,
                "fleet/" + TARGET + "/values.yaml",
                "greeting: " + GREETING,
                "web/appspec.yml",
                """
                version: 0.0
                os: linux
                files: [{source: greeting, destination: /etc/web}]
                permissions: [{object: /etc/web, mode: 640, type: [file]}]
                hooks: {ApplicationStart: [{location: it's start, runas: web}]}
                """,
                "web/greeting.template",
                "{{greeting}}",
                "web/version",
                version,
                "web/it's start",
                "#!/bin/sh\nprintf '%s %s' \"$HEDDLE_VERSION\" \"$HEDDLE_VALUE_GREETING\"; cat greeting\n");
        Catalog catalog = new Catalog(repository, key);
        catalog.publish(
                Bundle.in(folder.resolve("web")),
                Layers.in(folder.resolve("fleet")),
                "web",
                version,
                null,
                folder.resolve("web.zip"));
        return catalog.release(TARGET, version);
    }
}
