package dev.heddle.agent.container;

import static java.util.stream.Collectors.toMap;

import dev.heddle.agent.files.Account;
import dev.heddle.agent.launch.LaunchRequest;
import dev.heddle.agent.logs.LogBundle;
import dev.heddle.agent.logs.LogKeeper;
import dev.heddle.agent.services.AuxiliaryServices;
import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.jspecify.annotations.Nullable;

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

    /** Notes a new container. An application's first one decides how its logs are uploaded. */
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
        LogAggregationContext wishes = grant.token().getLogAggregationContext();
        return new LogBundle(
                grant.application(),
                grant.user(),
                request.tokens(),
                request.acls(),
                wishes == null ? "" : checkedPattern(wishes.getIncludePattern()),
                wishes == null ? "" : checkedPattern(wishes.getExcludePattern()));
    }

    private static String checkedPattern(@Nullable String pattern) throws RefusedException {
        try {
            return Pattern.compile(Objects.requireNonNullElse(pattern, "")).pattern();
        } catch (PatternSyntaxException e) {
            throw new RefusedException("its application's log pattern '%s' is not a regular expression: %s"
                    .formatted(pattern, e.getDescription()));
        }
    }

    void containerEnded(Grant grant) {
        services.containerEnded(grant.token());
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
