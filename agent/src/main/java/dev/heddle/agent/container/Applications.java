package dev.heddle.agent.container;

import static java.util.stream.Collectors.toMap;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.logs.LogBundle;
import dev.heddle.agent.logs.LogKeeper;
import dev.heddle.agent.logs.LogWishes;
import dev.heddle.agent.services.AuxiliaryServices;
import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * The applications that have had a container here and that the manager has not yet declared over. Their folders hold
 * shuffle data, so they outlast their containers. Called under the {@link Supervisor}'s lock.
 */
public final class Applications {
    /**
     * One application on this node.
     *
     * @param serviceData stored so that the services can be told again after a restart
     */
    private record Application(LogBundle logs, Map<String, ByteString> serviceData) {
        Fields toFields() {
            Fields fields = logs.toFields();
            serviceData.forEach((service, data) -> fields.with("service." + service, data));
            return fields;
        }

        static Application from(Fields fields) {
            Fields services = fields.group("service");
            return new Application(
                    LogBundle.from(fields),
                    services.texts().keySet().stream().collect(toMap(name -> name, services::bytes)));
        }
    }

    private final Shelf shelf;
    private final AuxiliaryServices services;
    private final LogKeeper logs;
    private final Map<ApplicationId, Application> known = new TreeMap<>();
    private final Set<ApplicationId> finishing = new HashSet<>();

    public Applications(Shelf shelf, AuxiliaryServices services, LogKeeper logs) {
        this.shelf = shelf;
        this.services = services;
        this.logs = logs;
    }

    void recover() throws IOException {
        for (Application application : shelf.readAll(Application::from)) {
            LogBundle bundle = application.logs();
            known.put(bundle.application(), application);
            logs.open(bundle);
            services.applicationStarted(bundle.application(), bundle.owner(), application.serviceData());
        }
    }

    /** Notes a new container. An application's first one decides what becomes of its logs. */
    void admit(Grant grant, LaunchRequest request) throws IOException, RefusedException {
        ApplicationId id = grant.application();
        if (finishing.contains(id)) {
            throw new RefusedException("its application has ended");
        }
        Application before = known.get(id);
        Map<String, ByteString> serviceData = new TreeMap<>(before == null ? Map.of() : before.serviceData());
        serviceData.putAll(request.serviceData());
        Application after = new Application(before == null ? bundle(grant, request) : before.logs(), serviceData);
        if (!after.equals(before)) {
            shelf.put(id.toString(), after.toFields());
            known.put(id, after);
            logs.open(after.logs());
        }
        services.applicationStarted(id, grant.user(), request.serviceData());
        services.containerStarted(grant.token());
    }

    private static LogBundle bundle(Grant grant, LaunchRequest request) throws RefusedException {
        try {
            return new LogBundle(
                    grant.application(), grant.user(), request.tokens(), request.acls(), LogWishes.in(grant.token()));
        } catch (PatternSyntaxException e) {
            throw new RefusedException("its application's log pattern '%s' is not a regular expression: %s"
                    .formatted(e.getPattern(), e.getDescription()));
        }
    }

    /** Notes a container that is stored, and so is sure to end. */
    void containerStarted(Grant grant) {
        logs.containerStarted(grant.id(), grant.isMaster());
    }

    void containerEnded(Grant grant, Ending ending) {
        services.containerEnded(grant.token());
        logs.containerEnded(grant.id(), grant.isMaster(), ending.status());
    }

    boolean has(ApplicationId id) {
        return known.containsKey(id);
    }

    Map<ApplicationId, Account> owners() {
        Map<ApplicationId, Account> owners = new TreeMap<>();
        known.forEach((id, application) -> owners.put(id, application.logs().owner()));
        return owners;
    }

    void beginFinishing(ApplicationId id) {
        if (has(id)) {
            finishing.add(id);
        }
    }

    boolean isFinishing(ApplicationId id) {
        return finishing.contains(id);
    }

    /** Ends an application that has no live container, and returns its owner. */
    Account finish(ApplicationId id) {
        LogBundle bundle = Objects.requireNonNull(known.remove(id)).logs();
        finishing.remove(id);
        services.applicationEnded(id);
        // Until the upload is stored, this record is what leads the next agent to the logs.
        if (logs.finish(bundle)) {
            shelf.remove(id.toString());
        }
        return bundle.owner();
    }
}
