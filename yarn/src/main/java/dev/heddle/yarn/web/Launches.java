package dev.heddle.yarn.web;

import static org.apache.commons.codec.binary.Base64.decodeBase64;

import dev.heddle.api.ApiException;
import dev.heddle.api.Launch;
import dev.heddle.cluster.id.ApplicationKey;
import dev.heddle.scheduler.ask.AskRow;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.wire.Containers;
import dev.heddle.yarn.wire.Ids;
import dev.heddle.yarn.wire.Secrets;
import dev.heddle.yarn.wire.TokenLengths;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.api.records.impl.pb.URLPBImpl;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationAccessTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ApplicationSubmissionContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerLaunchContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LocalResourceProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LocalResourceTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LocalResourceVisibilityProto;
import org.apache.hadoop.yarn.proto.YarnProtos.LogAggregationContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;

/** Turns a submission that came over HTTP into the one that YARN's client protocol would have carried. */
public final class Launches {
    private Launches() {}

    public static ApplicationSubmissionContextProto onWire(Launch launch) {
        ApplicationKey id = ApplicationKey.parse(launch.id())
                .orElseThrow(() -> wrong("application-id", launch.id(), "one from new-application"));
        ResourceProto.Builder size = ResourceProto.newBuilder()
                .setMemory(launch.size().memoryMb())
                .setVirtualCores((int) launch.size().cores());
        launch.size()
                .others()
                .forEach((type, amount) ->
                        size.addResourceValueMapBuilder().setKey(type).setValue(amount));
        ApplicationSubmissionContextProto.Builder context = ApplicationSubmissionContextProto.newBuilder()
                .setApplicationId(Ids.onWire(id))
                .setApplicationName(launch.name())
                .setApplicationType(launch.type())
                .setQueue(launch.queue())
                .addAllApplicationTags(launch.tags())
                .setUnmanagedAm(launch.unmanaged())
                .setMaxAppAttempts(launch.maxAttempts())
                .setKeepContainersAcrossApplicationAttempts(launch.keepContainers())
                .setAttemptFailuresValidityInterval(launch.failureWindowMillis())
                .setAmContainerSpec(master(launch));
        ResourceRequestProto.Builder ask = context.addAmContainerResourceRequestBuilder()
                .setResourceName(AskRow.ANYWHERE)
                .setCapability(size)
                .setNumContainers(1);
        Optional.ofNullable(launch.masterLabel()).ifPresent(ask::setNodeLabelExpression);
        Optional.ofNullable(launch.label()).ifPresent(context::setNodeLabelExpression);
        Optional.ofNullable(launch.priority()).map(Containers::priority).ifPresent(context::setPriority);
        Optional.ofNullable(launch.logs()).map(Launches::logs).ifPresent(context::setLogAggregationContext);
        return context.build();
    }

    private static ContainerLaunchContextProto.Builder master(Launch launch) {
        ContainerLaunchContextProto.Builder master = ContainerLaunchContextProto.newBuilder()
                .addAllCommand(launch.commands())
                .setTokens(credentials(launch));
        launch.environment()
                .forEach((name, value) ->
                        master.addEnvironmentBuilder().setKey(name).setValue(value));
        launch.files()
                .forEach((name, file) ->
                        master.addLocalResourcesBuilder().setKey(name).setValue(file(file)));
        launch.serviceData()
                .forEach((name, data) -> master.addServiceDataBuilder()
                        .setKey(name)
                        .setValue(ByteString.copyFrom(bytes(data, "service-data"))));
        launch.accessLists()
                .forEach((type, list) -> master.addApplicationACLsBuilder()
                        .setAccessType(choice(
                                ApplicationAccessTypeProto.class, "APPACCESS_", type, "the key of an access list"))
                        .setAcl(list));
        return master;
    }

    private static LocalResourceProto.Builder file(Launch.File file) {
        LocalResourceProto.Builder resource = LocalResourceProto.newBuilder()
                .setType(choice(LocalResourceTypeProto.class, "", file.type(), "a resource's type"))
                .setVisibility(
                        choice(LocalResourceVisibilityProto.class, "", file.visibility(), "a resource's visibility"))
                .setSize(file.bytes())
                .setTimestamp(file.modifiedMillis());
        try {
            resource.setResource(((URLPBImpl) URL.fromURI(new URI(file.url()).parseServerAuthority())).getProto());
        } catch (URISyntaxException e) {
            throw wrong("resource", file.url(), "a URL");
        }
        return file.pattern().isEmpty() ? resource : resource.setPattern(file.pattern());
    }

    private static LogAggregationContextProto.Builder logs(Launch.Logs logs) {
        LogAggregationContextProto.Builder context = LogAggregationContextProto.newBuilder();
        given(logs.include(), context::setIncludePattern);
        given(logs.exclude(), context::setExcludePattern);
        given(logs.rolledInclude(), context::setRolledLogsIncludePattern);
        given(logs.rolledExclude(), context::setRolledLogsExcludePattern);
        given(logs.policy(), context::setLogAggregationPolicyClassName);
        given(logs.policyParameters(), context::setLogAggregationPolicyParameters);
        return context;
    }

    private static void given(String value, Consumer<String> set) {
        if (!value.isEmpty()) {
            set.accept(value);
        }
    }

    private static ByteString credentials(Launch launch) {
        Credentials credentials = new Credentials();
        launch.secrets()
                .forEach((alias, secret) -> credentials.addSecretKey(new Text(alias), bytes(secret, "secrets")));
        try {
            for (Map.Entry<String, String> each : launch.tokens().entrySet()) {
                ByteString encoded = ByteString.copyFrom(decodeBase64(each.getValue()));
                TokenLengths.checkToken(encoded);
                Token<?> token = new Token<>();
                token.readFields(new DataInputStream(encoded.newInput()));
                credentials.addToken(new Text(each.getKey()), token);
            }
            return Secrets.onWire(credentials);
        } catch (IOException | RuntimeException e) {
            throw new ApiException(
                    ApiException.Code.BAD_REQUEST,
                    "A value in tokens cannot be read. Write it with Token.encodeToUrlString.");
        }
    }

    /** Stock takes both of Base64's alphabets. */
    private static byte[] bytes(String text, String field) {
        try {
            return Base64.getDecoder()
                    .decode(text.replace('-', '+').replace('_', '/').replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw new ApiException(ApiException.Code.BAD_REQUEST, "A value in %s is not Base64.".formatted(field));
        }
    }

    private static <E extends Enum<E>> E choice(Class<E> type, String prefix, String name, String field) {
        return EnumSet.allOf(type).stream()
                .filter(each -> each.name().equalsIgnoreCase(prefix + name))
                .findAny()
                .orElseThrow(() -> wrong(
                        field, name, "one of " + EnumSet.allOf(type).toString().replace(prefix, "")));
    }

    private static ApiException wrong(String field, String value, String expected) {
        return new ApiException(
                ApiException.Code.BAD_REQUEST,
                "%s is %s, but must be %s".formatted(field, Problem.quote(value), expected));
    }
}
