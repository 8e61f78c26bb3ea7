package dev.heddle.agent.services;

import dev.heddle.agent.threads.Threads;
import dev.heddle.yarn.config.ConfigException;
import java.io.IOException;
import java.net.BindException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running service, with a class loader and a thread of its own: if it hangs or throws, containers do not notice. */
final class HostedService {
    private static final Logger LOG = LoggerFactory.getLogger(HostedService.class);
    private static final int BACKLOG = 100_000;

    private final String name;
    private final AuxiliaryService service;
    private final ClassLoader loader;
    private final ByteString metadata;
    private final ExecutorService thread;

    private HostedService(String name, AuxiliaryService service, ClassLoader loader) {
        this.name = name;
        this.service = service;
        this.loader = loader;
        ByteBuffer said = service.getMetaData();
        this.metadata = said == null ? ByteString.EMPTY : ByteString.copyFrom(said.duplicate());
        this.thread = Threads.inOrder(name, BACKLOG);
    }

    /**
     * Loads and starts a service.
     *
     * @throws ConfigException if the class is missing or the service does not start
     */
    static HostedService start(ServiceConfig config, Configuration hadoop, AuxiliaryLocalPathHandler paths, Path state)
            throws IOException {
        String classPath = config.classPath().orElse(System.getProperty("heddle.home", ".") + "/hadoop/*");
        ClassLoader loader = loader(config, classPath);
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            AuxiliaryService service = Class.forName(config.className().value(), true, loader)
                    .asSubclass(AuxiliaryService.class)
                    .getConstructor()
                    .newInstance();
            service.setAuxiliaryLocalPathHandler(paths);
            if (config.keepsOwnState()) {
                service.setRecoveryPath(new org.apache.hadoop.fs.Path(
                        Files.createDirectories(state).toUri().getPath()));
            }
            Configuration own = new Configuration(hadoop);
            own.setClassLoader(loader);
            service.init(own);
            service.start();
            return new HostedService(config.name(), service, loader);
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            throw config.className()
                    .invalid("%s is not in %s. Set %s.%s.classpath to the service's jars."
                            .formatted(e.getMessage(), classPath, ServiceConfig.NAMES, config.name()));
        } catch (ReflectiveOperationException | RuntimeException e) {
            String remedy = ExceptionUtils.indexOfType(e, BindException.class) < 0
                    ? "Check its settings."
                    : "Stop what holds its port, or choose another (for MapReduce, mapreduce.shuffle.port).";
            throw new ConfigException(
                    "The auxiliary service %s did not start: %s. %s"
                            .formatted(config.name(), ExceptionUtils.getRootCauseMessage(e), remedy),
                    e);
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    /**
     * Hadoop's classes come from the agent where it has them, so that both sides mean the same {@link AuxiliaryService}. A
     * class path that the site names wins for everything else, as in YARN.
     */
    private static ClassLoader loader(ServiceConfig config, String classPath) throws IOException {
        URL[] urls = urls(classPath);
        ClassLoader agentFirst = new URLClassLoader(config.name(), urls, HostedService.class.getClassLoader());
        return config.classPath().isEmpty()
                ? agentFirst
                : new ApplicationClassLoader(urls, agentFirst, config.systemClasses());
    }

    private static URL[] urls(String classPath) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : classPath.split(":", -1)) {
            for (Path path : expand(Path.of(entry.strip()).toAbsolutePath())) {
                urls.add(path.toUri().toURL());
            }
        }
        return urls.toArray(URL[]::new);
    }

    private static List<Path> expand(Path entry) throws IOException {
        Path folder = entry.resolveSibling("");
        if (!entry.endsWith("*") || !Files.isDirectory(folder)) {
            return List.of(entry);
        }
        try (Stream<Path> children = Files.list(folder)) {
            return children.filter(child -> child.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }

    String name() {
        return name;
    }

    ByteString metadata() {
        return metadata;
    }

    /** Calls the service later, in order. The result completes even if the call fails. */
    CompletableFuture<Void> tell(Consumer<AuxiliaryService> call) {
        return CompletableFuture.runAsync(
                () -> {
                    Thread.currentThread().setContextClassLoader(loader);
                    try {
                        call.accept(service);
                    } catch (RuntimeException | LinkageError e) {
                        LOG.warn("The auxiliary service {} failed", name, e);
                    }
                },
                thread);
    }

    CompletableFuture<Void> stop() {
        CompletableFuture<Void> stopped = tell(AuxiliaryService::stop);
        thread.shutdown();
        return stopped;
    }
}
