package dev.heddle.agent;

import dev.heddle.agent.process.Machine;
import dev.heddle.agent.state.Fields;
import dev.heddle.agent.state.Shelf;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the last agent on this data folder chose. Masters hold tokens for its port, and reducers know its shuffle's, so a port
 * that was picked freely is picked again. For the starting thread only.
 */
final class LastRun {
    private static final Logger LOG = LoggerFactory.getLogger(LastRun.class);
    private static final String RECORD = "run";

    interface Binder<T> {
        T bind(InetSocketAddress address) throws IOException;
    }

    private final Shelf shelf;
    private final Optional<Fields> before;
    private final boolean leftWork;
    private final Fields now = new Fields().with("boot", Machine.bootId());

    /**
     * Reads the record, if there is one.
     *
     * @param leftWork whether applications were left on this node
     */
    LastRun(Shelf shelf, boolean leftWork) {
        this.shelf = shelf;
        this.before = shelf.read(RECORD, fields -> fields);
        this.leftWork = leftWork;
    }

    boolean leftWork() {
        return leftWork;
    }

    boolean machineRestartedSince() {
        return before.filter(run -> !run.text("boot").equals(now.text("boot"))).isPresent();
    }

    /** The port that the last agent had under this setting, if its applications may still depend on it. */
    Optional<Integer> neededPort(String key) {
        return port(key).filter(port -> leftWork);
    }

    private Optional<Integer> port(String key) {
        return before.filter(run -> run.has(key)).map(run -> run.integer(key));
    }

    void notePort(String key, int port) {
        now.with(key, port);
    }

    /**
     * Binds the configured port, or for port 0 the one that the last agent had.
     *
     * @throws ConfigException if the address cannot be had
     */
    <T> T listen(
            Setting<InetSocketAddress> setting, Optional<String> bindHost, Binder<T> binder, ToIntFunction<T> port) {
        String host = bindHost.orElse(setting.value().getHostString());
        int configured = setting.value().getPort();
        int wanted = configured == 0 ? port(setting.key()).orElse(0) : configured;
        try {
            T server = bind(binder, host, wanted, wanted != configured && !leftWork);
            notePort(setting.key(), port.applyAsInt(server));
            return server;
        } catch (IOException e) {
            String remedy = wanted == configured
                    ? "Stop what holds the port, or choose another address."
                    : "The applications on this node know it by that port, so stop what holds it.";
            throw setting.invalid("cannot listen on %s:%d (%s). %s"
                    .formatted(host, wanted, ExceptionUtils.getRootCause(e).getMessage(), remedy));
        }
    }

    private static <T> T bind(Binder<T> binder, String host, int port, boolean anyWillDo) throws IOException {
        try {
            return binder.bind(new InetSocketAddress(host, port));
        } catch (BindException taken) {
            if (!anyWillDo) {
                throw taken;
            }
            LOG.info("Port {}, which the last agent had, is taken. Choosing another.", port);
            return binder.bind(new InetSocketAddress(host, 0));
        }
    }

    /** Call it once recovery has dealt with a restart of the machine. */
    void store() throws IOException {
        shelf.put(RECORD, now);
    }
}
