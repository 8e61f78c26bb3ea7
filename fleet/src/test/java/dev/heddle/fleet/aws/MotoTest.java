package dev.heddle.fleet.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.fleet.FleetException;
import dev.heddle.fleet.aws.QueryServer.Call;
import dev.heddle.fleet.aws.QueryServer.Reply;
import dev.heddle.fleet.provider.Provider;
import dev.heddle.fleet.provider.ProviderContract;
import dev.heddle.fleet.repository.Repository;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.s3.S3Client;

/** The provider and the repository against moto. It has no instance that waits in a hook, so a relay in front of it adds that. */
@Tag("slow")
class MotoTest extends ProviderContract {
    private static Moto moto;
    private static int port;
    private static Account account;
    private static AutoScalingClient scaling;

    private final String own = "own-" + UUID.randomUUID();
    private final Set<String> inHook = ConcurrentHashMap.newKeySet();
    private final QueryServer relay = new QueryServer(this::relay);
    private final Provider provider = relay.provider(own);

    MotoTest() throws IOException {}

    @BeforeAll
    static void startMoto(@TempDir Path folder) throws IOException {
        moto = Moto.start(folder);
        port = moto.port();
        account = moto.account();
        scaling = account.client(AutoScalingClient.builder());
        scaling.createLaunchConfiguration(request ->
                request.launchConfigurationName("small").imageId("ami-12c6146b").instanceType("t3.micro"));
    }

    @AfterAll
    static void stopMoto() {
        if (moto != null) {
            moto.close();
        }
    }

    @BeforeEach
    void makeGroups() {
        for (String name : List.of(own, own + "-other")) {
            scaling.createAutoScalingGroup(request -> request.autoScalingGroupName(name)
                    .launchConfigurationName("small")
                    .availabilityZones("us-east-1a")
                    .minSize(0)
                    .maxSize(10)
                    .desiredCapacity(0));
        }
    }

    @AfterEach
    void stop() {
        relay.close();
    }

    @Override
    protected Provider provider() {
        return provider;
    }

    @Override
    protected Provider neighbour() {
        return relay.provider(own + "-other");
    }

    @Override
    protected void takeAway(String id) {
        inHook.add(id);
        scaling.terminateInstanceInAutoScalingGroup(
                request -> request.instanceId(id).shouldDecrementDesiredCapacity(false));
    }

    @Test
    void aBucketHoldsRecordsAndPackagesAndOnlyOneOfTwoWritersWins(@TempDir Path folder) throws IOException {
        account.client(S3Client.builder().forcePathStyle(true)).createBucket(request -> request.bucket("fleet"));
        Repository repository =
                new S3Repository(account, QueryServer.values(port, "place", "s3://fleet/some/where/"), "place");
        assertThat(repository.read("a/b")).isEmpty();
        assertThat(repository.replace("a/b", null, "één")).isTrue();
        assertThat(repository.replace("a/b", null, "two")).isFalse();
        Repository.Stored first = repository.read("a/b").orElseThrow();
        assertThat(first.content()).isEqualTo("één");
        assertThat(repository.replace("a/b", first.tag(), "three")).isTrue();
        assertThat(repository.replace("a/b", first.tag(), "four")).isFalse();
        repository.delete("a/b");
        repository.delete("a/b");
        assertThat(repository.read("a/b")).isEmpty();

        byte[] zip = new byte[Repository.MAX_RECORD_BYTES + 1];
        new Random(1).nextBytes(zip);
        repository.upload("p.zip", Files.write(folder.resolve("up"), zip));
        repository.download("p.zip", folder.resolve("down"));
        assertThat(Files.mismatch(folder.resolve("up"), folder.resolve("down"))).isEqualTo(-1);
        assertThatThrownBy(() -> repository.read("p.zip")).hasMessageContaining("larger than a record");
        assertThatThrownBy(() ->
                        new S3Repository(account, QueryServer.values(port, "place", "s3://none"), "place").read("a"))
                .isInstanceOf(FleetException.class)
                .hasMessageContaining("s3://none/a", "bucket does not exist");
    }

    private Reply relay(Call call) throws IOException, InterruptedException {
        if (call.action().contains("LifecycleAction")) {
            inHook.removeIf(id -> call.action().startsWith("Complete") && id.equals(call.get("InstanceId")));
            return Reply.of(call, "");
        }
        HttpURLConnection request = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + "/").toURL().openConnection(java.net.Proxy.NO_PROXY);
        request.setRequestProperty("Authorization", call.authorization());
        request.setDoOutput(true);
        request.getOutputStream().write(call.body().getBytes(UTF_8));
        int status = request.getResponseCode();
        String xml =
                new String((status == 200 ? request.getInputStream() : request.getErrorStream()).readAllBytes(), UTF_8);
        String waiting = inHook.stream()
                .map(id -> AwsStub.member(id, "Terminating:Wait"))
                .collect(joining());
        return new Reply(status, xml.replace("<Instances>", "<Instances>" + waiting));
    }
}
