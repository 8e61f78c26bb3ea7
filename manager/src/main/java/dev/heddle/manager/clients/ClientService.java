package dev.heddle.manager.clients;

import dev.heddle.manager.tokens.DelegationService;
import dev.heddle.yarn.rpc.Endpoint;
import dev.heddle.yarn.rpc.Port;
import org.apache.hadoop.yarn.api.ApplicationClientProtocolPB;
import org.apache.hadoop.yarn.proto.ApplicationClientProtocol.ApplicationClientProtocolService;

/** The protocol that engines' clients and the {@code yarn} command speak. */
public record ClientService(
        ApplicationChanges changes, ApplicationQueries applications, ClusterQueries cluster, DelegationService tokens) {
    public Port.Protocol protocol(Endpoint.Guard guard) {
        Endpoint endpoint = new Endpoint(ApplicationClientProtocolService.newReflectiveBlockingService(null), guard);
        changes.addTo(endpoint);
        applications.addTo(endpoint);
        cluster.addTo(endpoint);
        tokens.addTo(endpoint);
        return new Port.Protocol(
                ApplicationClientProtocolPB.class, "security.applicationclient.protocol.acl", endpoint);
    }
}
