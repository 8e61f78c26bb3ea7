package dev.heddle.yarn.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.cluster.id.ContainerKey;
import dev.heddle.cluster.model.ContainerInfo;
import dev.heddle.cluster.model.Exit;
import dev.heddle.cluster.model.NodeAddress;
import dev.heddle.cluster.view.EndedContainer;
import dev.heddle.scheduler.ask.AskKey;
import dev.heddle.scheduler.ask.AskRow;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerReportProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStateProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ContainerStatusProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ExecutionTypeProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PreemptionContainerProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PreemptionContractProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PreemptionMessageProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PreemptionResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnProtos.PriorityProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceRequestProto;
import org.apache.hadoop.yarn.proto.YarnServerCommonServiceProtos.NMContainerStatusProto;

/** Containers and their ends, as masters and agents know them. */
public final class Containers {
    /** Tags that start so carry what YARN's records have no field for. Only the manager sets them. */
    static final String RESERVED_TAGS = "heddle.";

    private static final String DEVICES_TAG = RESERVED_TAGS + "gpus=";
    private static final Pattern DEVICE_INDEX = Pattern.compile("\\d{1,4}");

    private Containers() {}

    /** With the master's own tags only: its client library matches grants to asks by them. */
    public static ContainerProto.Builder onWire(ContainerInfo info, Sizes sizes) {
        ContainerProto.Builder container = ContainerProto.newBuilder()
                .setId(Ids.onWire(info.id()))
                .setNodeId(Ids.onWire(info.node().id()))
                .setNodeHttpAddress(info.node().httpAddress())
                .setResource(sizes.onWire(info.size()))
                .setPriority(priority(info.ask().priority()))
                .setExecutionType(ExecutionTypeProto.GUARANTEED)
                .setAllocationRequestId(info.ask().requestId());
        if (info.version() > 0) {
            container.setVersion(info.version());
        }
        info.tags().forEach(container::addAllocationTags);
        return container;
    }

    public static PriorityProto priority(int priority) {
        return PriorityProto.newBuilder().setPriority(priority).build();
    }

    /** The master's tags and the manager's. Agents report them back, which is how a new manager learns the devices. */
    public static List<String> tagsInToken(ContainerInfo info) {
        if (info.devices().isEmpty()) {
            return info.tags();
        }
        String devices = info.devices().stream().map(String::valueOf).collect(Collectors.joining(",", DEVICES_TAG, ""));
        return Stream.concat(info.tags().stream(), Stream.of(devices)).toList();
    }

    /** The GPUs that the tags of a token name, by index. */
    public static List<Integer> devicesIn(Collection<String> tags) {
        return tags.stream()
                .filter(tag -> tag.startsWith(DEVICES_TAG))
                .flatMap(tag -> DEVICE_INDEX.matcher(tag).results())
                .map(index -> Integer.valueOf(index.group()))
                .distinct()
                .toList();
    }

    /** A container that an agent says it runs. Whether it is a master is not on the wire; the core knows. */
    public static ContainerInfo reported(NMContainerStatusProto status, NodeAddress node, Sizes sizes) {
        List<String> tags = status.getAllocationTagsList();

        return new ContainerInfo(
                Ids.container(status.getContainerId()),
                node,
                new AskKey(status.getPriority().getPriority(), status.getAllocationRequestId()),
                sizes.reported(status.getResource()),
                status.getNodeLabelExpression(),
                tags.stream().filter(tag -> !tag.startsWith(RESERVED_TAGS)).toList(),
                devicesIn(tags),
                false,
                status.getCreationTime(),
                status.getVersion());
    }

    public static Exit exit(NMContainerStatusProto status) {
        return exit(
                Ids.container(status.getContainerId()),
                status.getContainerExitStatus(),
                status.hasDiagnostics() ? status.getDiagnostics() : "");
    }

    static Exit exit(ContainerKey id, int status, String diagnostics) {
        return new Exit(id, status, Limits.abridged(diagnostics, Limits.CONTAINER_DIAGNOSTICS_CHARS));
    }

    public static ContainerStatusProto onWire(Exit exit) {
        return ContainerStatusProto.newBuilder()
                .setContainerId(Ids.onWire(exit.container()))
                .setState(ContainerStateProto.C_COMPLETE)
                .setDiagnostics(exit.diagnostics())
                .setExitStatus(exit.status())
                .build();
    }

    /** Names the containers that will be taken, and an ask for each, for a master that would rather choose others like them. */
    public static PreemptionMessageProto preemption(List<ContainerInfo> marked, Sizes sizes) {
        PreemptionContractProto.Builder contract = PreemptionContractProto.newBuilder();
        for (ContainerInfo info : marked) {
            contract.addContainer(PreemptionContainerProto.newBuilder().setId(Ids.onWire(info.id())));
            contract.addResource(PreemptionResourceRequestProto.newBuilder()
                    .setResource(ResourceRequestProto.newBuilder()
                            .setPriority(priority(info.ask().priority()))
                            .setResourceName(AskRow.ANYWHERE)
                            .setCapability(sizes.onWire(info.size()))
                            .setNumContainers(1)));
        }
        return PreemptionMessageProto.newBuilder().setContract(contract).build();
    }

    public static ContainerReportProto report(ContainerInfo info, String user, Sizes sizes, String scheme) {
        String web = scheme + "://" + info.node().httpAddress();
        return ContainerReportProto.newBuilder()
                .setContainerId(Ids.onWire(info.id()))
                .setResource(sizes.onWire(info.size()))
                .setNodeId(Ids.onWire(info.node().id()))
                .setPriority(priority(info.ask().priority()))
                .setCreationTime(info.createdMillis())
                .setLogUrl(web + "/node/containerlogs/" + info.id() + "/" + URLEncoder.encode(user, UTF_8))
                .setContainerState(ContainerStateProto.C_RUNNING)
                .setNodeHttpAddress(web)
                .setExecutionType(ExecutionTypeProto.GUARANTEED)
                .build();
    }

    public static ContainerReportProto report(EndedContainer ended, String user, Sizes sizes, String scheme) {
        return report(ended.info(), user, sizes, scheme).toBuilder()
                .setContainerState(ContainerStateProto.C_COMPLETE)
                .setFinishTime(ended.endedMillis())
                .setContainerExitStatus(ended.exit().status())
                .setDiagnosticsInfo(ended.exit().diagnostics())
                .build();
    }
}
