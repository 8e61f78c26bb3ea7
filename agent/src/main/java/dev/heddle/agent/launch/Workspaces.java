package dev.heddle.agent.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.heddle.agent.cache.ResourceCache;
import dev.heddle.agent.disk.Disks;
import dev.heddle.agent.disk.Layout;
import dev.heddle.agent.files.Account;
import dev.heddle.agent.files.Resource;
import dev.heddle.agent.files.UserFiles;
import dev.heddle.yarn.wire.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Prepares a container for launch, on that container's own thread: fetches its resources, then lays out its folders. */
public final class Workspaces {
    private static final String LOG4J = "container-log4j.properties";
    private static final String TOKENS = "container_tokens";
    private static final String SHELL_SCRIPT = ".heddle-shell";
    private static final int MAX_WILDCARD_LINKS = 100_000;

    /** A container's resources on this node, by link name, and how long it took to get them. */
    public record Fetched(Map<String, ResourceCache.Localized> resources, Duration took) {
        /** In the order in which MapReduce reads them. */
        String counters() {
            long[] bytes = new long[2];
            long[] files = new long[2];
            for (ResourceCache.Localized resource : resources.values()) {
                bytes[resource.wasCached() ? 1 : 0] += resource.bytes();
                files[resource.wasCached() ? 1 : 0]++;
            }
            return bytes[0] + "," + bytes[1] + "," + files[0] + "," + files[1] + "," + took.toMillis();
        }
    }

    /** What the container runs in, and the variables that tell it so. */
    public record Surroundings(Map<String, String> variables, boolean inImage) {}

    /**
     * A container that is ready to run.
     *
     * @param ownFolders its user's, which hold all that it writes. No user can turn one of them into a link.
     * @param sharedFolders the public caches
     */
    public record Workspace(Path script, List<Path> ownFolders, List<Path> sharedFolders) {}

    private final LaunchConfig config;
    private final Disks disks;
    private final UserFiles files;
    private final Supplier<NodeAddress> node;
    private final Map<String, ByteString> serviceMetadata;

    public Workspaces(
            LaunchConfig config,
            Disks disks,
            UserFiles files,
            Supplier<NodeAddress> node,
            Map<String, ByteString> serviceMetadata) {
        this.config = config;
        this.disks = disks;
        this.files = files;
        this.node = node;
        this.serviceMetadata = serviceMetadata;
    }

    public Fetched fetch(LaunchRequest request, ResourceCache.Lease lease) throws IOException, InterruptedException {
        long start = System.nanoTime();
        Map<String, ResourceCache.Localized> resources = new TreeMap<>();
        for (Map.Entry<String, Resource> wanted : request.resources().entrySet()) {
            try {
                resources.put(wanted.getKey(), lease.fetch(wanted.getValue(), request.tokens()));
            } catch (IOException | RuntimeException e) {
                String why = e.getClass() == IOException.class ? e.getMessage() : e.toString();
                throw new IOException(
                        "cannot localise %s: %s".formatted(wanted.getValue().source(), why), e);
            }
        }
        return new Fetched(resources, Duration.ofNanos(System.nanoTime() - start));
    }

    /** Creates the container's folders, links and files. */
    public Workspace layOut(
            ContainerId id, Account user, LaunchRequest request, Fetched fetched, Surroundings surroundings)
            throws IOException {
        List<Path> locals = disks.usableLocal();
        List<Path> logs = disks.usableLog();
        Path work = Layout.container(disks.anyOf(locals), user, id);
        Path logDir = Layout.containerLogs(disks.anyOf(logs), id);
        for (Path local : locals) {
            files.createFolder(user, Layout.application(local, user, Layout.applicationOf(id)));
        }
        for (Path log : logs) {
            files.createFolder(user, Layout.containerLogs(log, id));
        }
        // An earlier agent may have died halfway through this.
        files.delete(user, work);
        files.createFolder(user, work);

        for (Map.Entry<String, Path> link : links(user, fetched).entrySet()) {
            files.link(user, work, link.getKey(), link.getValue());
        }
        if (!fetched.resources().containsKey("tmp")) {
            files.createFolder(user, work.resolve("tmp"));
        }
        files.write(user, work.resolve(TOKENS), tokensFile(id, request));

        Map<String, String> variables = variables(id, user, locals, logs, work);
        variables.put("LOCALIZATION_COUNTERS", fetched.counters());
        variables.putAll(surroundings.variables());
        LaunchScript text = new LaunchScript(config, work, logDir, surroundings.inImage())
                .with(request, variables, supplyLog4j(user, request, work));
        Path script = work.resolve("launch_container.sh");
        files.write(user, script, ByteString.copyFromUtf8(text.launching(request)));
        files.write(user, work.resolve(SHELL_SCRIPT), ByteString.copyFromUtf8(text.entering()));
        Stream<Path> logFolders = logs.stream().map(log -> Layout.applicationLogs(log, Layout.applicationOf(id)));
        Stream<Path> userFolders =
                disks.allLocal().stream().map(local -> Layout.user(local, user)).filter(Files::isDirectory);
        return new Workspace(
                script,
                Stream.concat(userFolders, logFolders).toList(),
                disks.allLocal().stream().map(Layout::publicCache).toList());
    }

    /**
     * The arguments with which bash starts a shell in a container's folder and environment. The script is the user's own file, so
     * it must be run with no more than the container's rights.
     *
     * @param variable one more {@code NAME=value}
     */
    public List<String> shell(ContainerId id, Account user, String variable, boolean onTerminal) throws IOException {
        String script = disks.allLocal().stream()
                .map(local -> Layout.container(local, user, id).resolve(SHELL_SCRIPT))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(() -> new IOException(
                        "the container has deleted its %s, or an older agent launched it".formatted(SHELL_SCRIPT)))
                .toString();
        return onTerminal ? List.of(script, variable, "TERM=xterm-256color", "PS1=\\W\\$ ") : List.of(script, variable);
    }

    /** A name that ends in {@code *} links each child of the resource. A name given in full wins over those. */
    private Map<String, Path> links(Account user, Fetched fetched) throws IOException {
        Map<String, Path> links = new TreeMap<>();
        for (Map.Entry<String, ResourceCache.Localized> resource :
                fetched.resources().entrySet()) {
            Path target = resource.getValue().path();
            if (Path.of(resource.getKey()).endsWith("*")) {
                files.list(user, target, MAX_WILDCARD_LINKS)
                        .forEach(child -> links.putIfAbsent(child.name(), child.path()));
            } else {
                links.put(resource.getKey(), target);
            }
        }
        return links;
    }

    /** Clients copy their credentials into what they submit, so a job submitted from here names this container. */
    private static ByteString tokensFile(ContainerId id, LaunchRequest request) throws IOException {
        Credentials credentials = Secrets.read(request.tokens());
        credentials.addSecretKey(
                new Text(Secrets.CONTAINER_SECRET), id.toString().getBytes(UTF_8));
        DataOutputBuffer buffer = new DataOutputBuffer();
        credentials.writeTokenStorageToStream(buffer);
        return ByteString.copyFrom(buffer.getData(), 0, buffer.getLength());
    }

    private Map<String, String> variables(ContainerId id, Account user, List<Path> locals, List<Path> logs, Path work) {
        ApplicationId application = Layout.applicationOf(id);
        NodeAddress address = node.get();
        Map<String, String> variables = new LinkedHashMap<>();
        variables.put("CONTAINER_ID", id.toString());
        variables.put("NM_HOST", address.id().getHost());
        variables.put("NM_PORT", Integer.toString(address.id().getPort()));
        variables.put("NM_HTTP_PORT", Integer.toString(address.httpPort()));
        variables.put(
                "LOCAL_DIRS",
                each(
                        locals,
                        local -> Layout.application(local, user, application).toString()));
        variables.put("LOCAL_USER_DIRS", each(locals, local -> Layout.user(local, user) + "/"));
        variables.put(
                "LOG_DIRS", each(logs, log -> Layout.containerLogs(log, id).toString()));
        variables.put("USER", user.name());
        variables.put("LOGNAME", user.name());
        variables.put("HOME", config.home());
        variables.put("PWD", work.toString());
        variables.put("HADOOP_TOKEN_FILE_LOCATION", work.resolve(TOKENS).toString());
        serviceMetadata.forEach((service, metadata) ->
                variables.put("NM_AUX_SERVICE_" + service, Base64.getEncoder().encodeToString(metadata.toByteArray())));
        return variables;
    }

    private static String each(List<Path> roots, Function<Path, String> under) {
        return roots.stream().map(under).collect(joining(","));
    }

    /** MapReduce names a logging file that only the NodeManager's jar holds. Without one, tasks log nothing. */
    private List<Path> supplyLog4j(Account user, LaunchRequest request, Path work) throws IOException {
        if (request.command().stream().noneMatch(part -> part.contains("-Dlog4j.configuration=" + LOG4J))) {
            return List.of();
        }
        Path folder = work.resolve(".heddle");
        files.createFolder(user, folder);
        try (InputStream content = Objects.requireNonNull(Workspaces.class.getResourceAsStream(LOG4J))) {
            files.write(user, folder.resolve(LOG4J), ByteString.readFrom(content));
        }
        return List.of(folder);
    }
}
