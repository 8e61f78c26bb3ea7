package dev.heddle.cli.migration;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import dev.heddle.cli.migration.Labels.Attribute;
import dev.heddle.cli.migration.Labels.Carrier;
import dev.heddle.cli.migration.Labels.Label;
import dev.heddle.cli.reach.ManagerCall;
import dev.heddle.cli.shell.Failure;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToAttributesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToLabelsRequest;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.AttributeMappingOperationType;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeToAttributes;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodesToAttributesMappingRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeRequest;

/** Reads labels from a manager, and gives them to one. It uses only YARN's own calls, so either may be stock. */
public final class LabelTransfer {
    private LabelTransfer() {}

    public static Labels export(Settings site) throws IOException {
        ManagerCall.logIn(site);
        ApplicationClientProtocol manager = ManagerCall.proxy(site.hadoop(), ApplicationClientProtocol.class);
        try {
            // Nodes first: a label that is added meanwhile is then in the list.
            List<Carrier> nodes = carriers(manager);
            List<Label> labels =
                    manager.getClusterNodeLabels(GetClusterNodeLabelsRequest.newInstance()).getNodeLabelList().stream()
                            .map(label -> new Label(label.getName(), label.isExclusive()))
                            .sorted(comparing(Label::name))
                            .toList();
            return new Labels(Labels.VERSION, labels, nodes, attributes(manager));
        } catch (ConnectException e) {
            throw new Failure("No manager answers. Start it, or check %s.".formatted(YarnConfiguration.RM_ADDRESS));
        } catch (YarnException | IOException e) {
            throw new Failure("The manager did not give its labels: " + Failure.messageOf(e));
        }
    }

    /** A node that only has its host's label is left out: its port may be another after the swap. */
    private static List<Carrier> carriers(ApplicationClientProtocol manager) throws YarnException, IOException {
        Map<NodeId, Set<String>> labels =
                manager.getNodeToLabels(GetNodesToLabelsRequest.newInstance()).getNodeToLabels();
        List<Carrier> carriers = new ArrayList<>();
        labels.forEach((node, own) -> {
            boolean isHost = node.getPort() == 0;
            if (isHost || !own.equals(labels.get(NodeId.newInstance(node.getHost(), 0)))) {
                own.forEach(label -> carriers.add(new Carrier(isHost ? node.getHost() : node.toString(), label)));
            }
        });
        carriers.sort(comparing(Carrier::node));
        return carriers;
    }

    /** Those that nodes report come back with the nodes. */
    private static List<Attribute> attributes(ApplicationClientProtocol manager) throws YarnException, IOException {
        return manager
                .getNodesToAttributes(GetNodesToAttributesRequest.newInstance(Set.of()))
                .getNodeToAttributes()
                .entrySet()
                .stream()
                .flatMap(host -> host.getValue().stream()
                        .filter(each ->
                                each.getAttributeKey().getAttributePrefix().equals(NodeAttribute.PREFIX_CENTRALIZED))
                        .map(each -> new Attribute(
                                host.getKey(),
                                each.getAttributeKey().getAttributeName(),
                                Objects.toString(each.getAttributeValue(), ""))))
                .sorted(comparing(Attribute::host).thenComparing(Attribute::name))
                .toList();
    }

    /** Adds to what the manager has. YARN has no one call for all of it, so each of these can be repeated. */
    public static void apply(Labels file, Settings site) throws IOException {
        ManagerCall.logIn(site);
        ResourceManagerAdministrationProtocol manager =
                ManagerCall.proxy(site.hadoop(), ResourceManagerAdministrationProtocol.class);
        String step = "the labels";
        try {
            // Stock refuses even an empty list while its labels are off.
            if (!file.labels().isEmpty()) {
                manager.addToClusterNodeLabels(AddToClusterNodeLabelsRequest.newInstance(file.labels().stream()
                        .map(label -> NodeLabel.newInstance(label.name(), label.exclusive()))
                        .toList()));
            }
            step = "the nodes' labels";
            // Hosts first, since a host's label replaces those of its nodes.
            label(manager, file.nodes().stream().filter(Carrier::isHost).toList());
            label(manager, file.nodes().stream().filter(node -> !node.isHost()).toList());
            step = "the attributes";
            describe(manager, file.attributes());
        } catch (ConnectException e) {
            throw new Failure(
                    "No manager answered for %s. Start it, or check %s, and import the file again, which is safe."
                            .formatted(step, YarnConfiguration.RM_ADMIN_ADDRESS));
        } catch (YarnException | IOException e) {
            throw new Failure("The manager did not take %s: %s\nMend that and import the file again, which is safe."
                    .formatted(step, Failure.messageOf(e)));
        }
    }

    private static void label(ResourceManagerAdministrationProtocol manager, List<Carrier> nodes)
            throws YarnException, IOException {
        if (!nodes.isEmpty()) {
            manager.replaceLabelsOnNode(ReplaceLabelsOnNodeRequest.newInstance(nodes.stream()
                    .collect(toMap(
                            node -> NodeId.newInstance(node.host(), node.port()),
                            node -> Set.of(node.label()),
                            (earlier, later) -> later))));
        }
    }

    private static void describe(ResourceManagerAdministrationProtocol manager, List<Attribute> attributes)
            throws YarnException, IOException {
        List<NodeToAttributes> hosts = new ArrayList<>();
        attributes.stream()
                .collect(groupingBy(
                        Attribute::host,
                        mapping(
                                each -> NodeAttribute.newInstance(
                                        NodeAttribute.PREFIX_CENTRALIZED,
                                        each.name(),
                                        NodeAttributeType.STRING,
                                        each.value()),
                                toList())))
                .forEach((host, own) -> hosts.add(NodeToAttributes.newInstance(host, own)));
        if (!hosts.isEmpty()) {
            manager.mapAttributesToNodes(
                    NodesToAttributesMappingRequest.newInstance(AttributeMappingOperationType.ADD, hosts, false));
        }
    }
}
