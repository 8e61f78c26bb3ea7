package dev.heddle.agent.services;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.files.Account;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;

/** Tells the site's auxiliary services what runs on this node. Any thread may call it, and no call waits for a service. */
public final class AuxiliaryServices implements AutoCloseable {
    private final List<HostedService> services = new ArrayList<>();

    /**
     * Starts every service, or none.
     *
     * @param state the folder under which services that keep their own state do so
     */
    public AuxiliaryServices(List<ServiceConfig> configs, Configuration hadoop, Disks disks, Path state)
            throws IOException {
        try {
            for (ServiceConfig config : configs) {
                services.add(HostedService.start(config, hadoop, new LocalPaths(disks), state.resolve(config.name())));
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** What each service tells containers, such as the shuffle's port. */
    public Map<String, ByteString> metadata() {
        return services.stream().collect(toUnmodifiableMap(HostedService::name, HostedService::metadata));
    }

    /**
     * Gives each service the data that names it.
     *
     * @param serviceData by the name of the service that it is for
     */
    public void applicationStarted(ApplicationId application, Account user, Map<String, ByteString> serviceData) {
        for (HostedService hosted : services) {
            ByteString data = serviceData.get(hosted.name());
            if (data != null) {
                var unused = hosted.tell(service -> service.initializeApplication(new ApplicationInitializationContext(
                        user.name(), application, ByteBuffer.wrap(data.toByteArray()))));
            }
        }
    }

    public void containerStarted(ContainerTokenIdentifier grant) {
        tellAll(service -> service.initializeContainer(new ContainerInitializationContext(
                grant.getApplicationSubmitter(),
                grant.getContainerID(),
                grant.getResource(),
                grant.getContainerType())));
    }

    public void containerEnded(ContainerTokenIdentifier grant) {
        tellAll(service -> service.stopContainer(new ContainerTerminationContext(
                grant.getApplicationSubmitter(),
                grant.getContainerID(),
                grant.getResource(),
                grant.getContainerType())));
    }

    public void applicationEnded(ApplicationId application) {
        tellAll(service -> service.stopApplication(new ApplicationTerminationContext(application)));
    }

    private void tellAll(Consumer<AuxiliaryService> call) {
        for (HostedService hosted : services) {
            var unused = hosted.tell(call);
        }
    }

    @Override
    public void close() {
        CompletableFuture.allOf(services.stream().map(HostedService::stop).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, 1, TimeUnit.SECONDS)
                .join();
    }
}
