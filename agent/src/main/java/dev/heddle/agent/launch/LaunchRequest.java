package dev.heddle.agent.launch;

import dev.heddle.agent.files.Resource;
import dev.heddle.yarn.wire.Secrets;
import dev.heddle.yarn.wire.TokenLengths;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.impl.pb.LocalResourcePBImpl;
import org.apache.hadoop.yarn.api.records.impl.pb.ProtoUtils;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerRetryPolicyProto;

/**
 * What a master wants run, checked.
 *
 * @param encoded the launch context as it arrived, which is also how it is stored
 * @param resources by the name of their link in the working folder
 * @param tokens in Hadoop's storage format, or empty
 * @param acls by kind of access
 */
public record LaunchRequest(
        ByteString encoded,
        List<String> command,
        Map<String, String> environment,
        Map<String, Resource> resources,
        ByteString tokens,
        Map<String, ByteString> serviceData,
        Map<String, String> acls) {
    private static final int MAX_BYTES = 16 << 20;
    private static final int MAX_RESOURCES = 20_000;
    private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Za-z_]\\w*");

    /**
     * Reads a launch context.
     *
     * @throws IllegalArgumentException with the reason, if the container could not be run as asked
     */
    public static LaunchRequest decode(ByteString encoded) {
        require(
                encoded.size() <= MAX_BYTES,
                "its launch context has %d bytes, and the limit is %d".formatted(encoded.size(), MAX_BYTES));
        try {
            ContainerLaunchContextProto context = ContainerLaunchContextProto.parseFrom(encoded);
            require(
                    context.getContainerRetryContext().getRetryPolicy() == ContainerRetryPolicyProto.NEVER_RETRY,
                    "Heddle's agent does not support a container retry policy. Let the master start another container");
            Secrets.read(context.getTokens());
            Map<String, ByteString> serviceData = new TreeMap<>();
            context.getServiceDataList().forEach(entry -> serviceData.put(entry.getKey(), entry.getValue()));
            checkShuffleTokens(serviceData);
            Map<String, String> acls = new TreeMap<>();
            context.getApplicationACLsList()
                    .forEach(entry -> acls.put(
                            ProtoUtils.convertFromProtoFormat(entry.getAccessType())
                                    .name(),
                            entry.getAcl()));
            return new LaunchRequest(
                    encoded,
                    List.copyOf(context.getCommandList()),
                    environment(context),
                    resources(context),
                    context.getTokens(),
                    serviceData,
                    acls);
        } catch (IOException e) {
            throw new IllegalArgumentException("its tokens are not in Hadoop's credentials format", e);
        }
    }

    /** These two read their data as a token, inside the agent. */
    private static void checkShuffleTokens(Map<String, ByteString> serviceData) {
        for (String service : List.of("mapreduce_shuffle", "tez_shuffle")) {
            try {
                if (serviceData.containsKey(service)) {
                    TokenLengths.checkToken(serviceData.get(service));
                }
            } catch (IOException e) {
                throw new IllegalArgumentException("its data for %s is not a job's token".formatted(service), e);
            }
        }
    }

    private static Map<String, String> environment(ContainerLaunchContextProto context) {
        Map<String, String> environment = new TreeMap<>();
        context.getEnvironmentList().forEach(entry -> environment.put(entry.getKey(), entry.getValue()));
        for (String name : environment.keySet()) {
            require(
                    VARIABLE_NAME.matcher(name).matches(),
                    "'%s' cannot name an environment variable. Use letters, digits and underscores".formatted(name));
        }
        return environment;
    }

    private static Map<String, Resource> resources(ContainerLaunchContextProto context) {
        int count = context.getLocalResourcesCount();
        require(
                count <= MAX_RESOURCES,
                "it has %d resources, and the limit is %d. Put them in an archive".formatted(count, MAX_RESOURCES));
        Map<String, Resource> resources = new TreeMap<>();
        context.getLocalResourcesList().forEach(entry -> {
            require(entry.getKey().indexOf('\0') < 0, "a resource's name holds a NUL character");
            Path link = Path.of(entry.getKey()).normalize();
            require(
                    !link.isAbsolute()
                            && !link.startsWith("..")
                            && !link.toString().isEmpty(),
                    "the resource name '%s' is not a path inside the working folder".formatted(entry.getKey()));
            resources.put(link.toString(), resource(entry.getKey(), new LocalResourcePBImpl(entry.getValue())));
        });
        return resources;
    }

    private static Resource resource(String name, LocalResource wire) {
        require(
                wire.getResource() != null && wire.getType() != null && wire.getVisibility() != null,
                "the resource '%s' lacks its URL, type or visibility".formatted(name));
        try {
            return new Resource(
                    wire.getResource().toPath().toUri(),
                    wire.getTimestamp(),
                    Resource.Kind.valueOf(wire.getType().name()),
                    Resource.Visibility.valueOf(wire.getVisibility().name()),
                    Objects.requireNonNullElse(wire.getPattern(), ".*"));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(
                    "the resource '%s' has a malformed URL: %s".formatted(name, e.getMessage()), e);
        }
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}
