package dev.heddle.agent.services;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.threads.Threads;
import dev.heddle.yarn.config.ConfigException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the site's auxiliary services what runs on this node. Any thread may call it, and no call waits for a service. */
public final class AuxiliaryServices implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AuxiliaryServices.class);
    private static final Duration START_LIMIT = Duration.ofSeconds(30);

    private final List<HostedService> services = new ArrayList<>();
    private final List<String> troubles = new ArrayList<>();

    /**
     * Starts every service, or none.
     *
     * @param state the folder under which services that keep their own state do so
     * @param hasWork whether applications were left on this node. An agent that refused to start would lose them, so it then goes on
     *     without a service that fails or hangs.
     */
    public AuxiliaryServices(
            List<ServiceConfig> configs, Configuration hadoop, LocalPaths paths, Path state, boolean hasWork) {
        for (ServiceConfig config : configs) {
            try {
                services.add(start(config, hadoop, paths, state.resolve(config.name())));
            } catch (ConfigException e) {
                if (!hasWork) {
                    close();
                    throw e;
                }
                LOG.error(
                        "Going on without {}, for the sake of the running containers. {}",
                        config.name(),
                        e.getMessage());
                troubles.add("The auxiliary service %s is down until the agent is restarted".formatted(config.name()));
            }
        }
    }

    private static HostedService start(ServiceConfig config, Configuration hadoop, LocalPaths paths, Path state) {
        FutureTask<HostedService> start = new FutureTask<>(() -> HostedService.start(config, hadoop, paths, state));
        Threads.named(config.name()).newThread(start).start();
        try {
            return start.get(START_LIMIT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof ConfigException refusal
                    ? refusal
                    : config.className().invalid("the service did not start: %s.".formatted(e.getCause()));
        } catch (TimeoutException | InterruptedException e) {
            start.cancel(true);
            throw config.className()
                    .invalid("the service did not start within %d s. See what it waits for."
                            .formatted(START_LIMIT.toSeconds()));
        }
    }

    /** For the node's health report. */
    public List<String> troubles() {
        return List.copyOf(troubles);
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
