package dev.heddle.agent.logs;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which containers have their logs uploaded. The kinds go by the names of the NodeManager's classes, which do not ship. */
public record UploadPolicy(Kind kind, Sampling sampling) {
    private static final Logger LOG = LoggerFactory.getLogger(UploadPolicy.class);
    private static final int SIGKILLED = 137;
    private static final int SIGTERMED = 143;

    /** One of YARN's policies. */
    public enum Kind {
        ALL("AllContainer"),
        NONE("NoneContainer"),
        MASTER("AMOnly"),
        FAILED("FailedContainer"),
        FAILED_OR_KILLED("FailedOrKilledContainer"),
        MASTER_OR_FAILED("AMOrFailedContainer"),
        SAMPLE("SampleContainer"),
        LIMIT_SIZE("LimitSizeContainer");

        private final String className;

        Kind(String stem) {
            className = "org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation." + stem
                    + "LogAggregationPolicy";
        }

        static Optional<Kind> named(String className) {
            return Stream.of(values())
                    .filter(kind -> kind.className.equals(className))
                    .findAny();
        }
    }

    /**
     * The parameters of {@link Kind#SAMPLE}.
     *
     * @param first how many of an attempt's first tasks are all kept
     * @param share of the later ones that succeed
     */
    public record Sampling(int first, double share) {
        static final Sampling USUAL = new Sampling(20, 0.2);

        /** Its multiples fall evenly between whole numbers, even those of every Nth container, such as one node gets. */
        private static final double GOLDEN_RATIO = 1.618033988749895;

        /**
         * Reads {@code SR:0.2,MIN:20}, or either part.
         *
         * @throws IllegalArgumentException with the way out
         */
        static Sampling parse(String parameters) {
            Sampling sampling = USUAL;
            for (String part : parameters.strip().split("\\s*,\\s*", -1)) {
                if (part.matches("MIN:\\d{1,9}")) {
                    sampling = new Sampling(Integer.parseInt(part.substring(4)), sampling.share());
                } else if (part.matches("SR:(0|1(\\.0*)?|0?\\.\\d+|\\d\\.\\d+E-\\d+)")) {
                    sampling = new Sampling(sampling.first(), Double.parseDouble(part.substring(3)));
                } else if (!part.isEmpty()) {
                    throw new IllegalArgumentException(
                            "write a share from 0 to 1 and a number of containers, as in SR:0.2,MIN:20.");
                }
            }
            return sampling;
        }

        boolean picks(ContainerId container) {
            // The master is number 1.
            long number = container.getContainerId() & ContainerId.CONTAINER_ID_BITMASK;
            return number <= first + 1L || number * GOLDEN_RATIO % 1 < share;
        }
    }

    /** A container that still runs is judged as one that has succeeded. */
    boolean keeps(ContainerId container, boolean isMaster, int status) {
        boolean failed = status != 0 && status != SIGKILLED && status != SIGTERMED;
        return switch (kind) {
            case ALL -> true;
            case NONE -> false;
            case MASTER -> isMaster;
            case FAILED -> failed;
            case FAILED_OR_KILLED -> status != 0;
            case MASTER_OR_FAILED -> isMaster || failed;
            case SAMPLE -> isMaster || status != 0 || sampling.picks(container);
            case LIMIT_SIZE -> status != ContainerExitStatus.KILLED_FOR_EXCESS_LOGS;
        };
    }

    /** The site's policy, as an application's wishes change it. As in YARN, a wish that cannot be met stops no job. */
    UploadPolicy forApplication(LogBundle bundle) {
        LogWishes wishes = bundle.wishes();
        try {
            Kind wished = wishes.policy().isEmpty()
                    ? kind
                    : Kind.named(wishes.policy())
                            .orElseThrow(() -> new IllegalArgumentException("name one of YARN's own classes."));
            return new UploadPolicy(
                    wished,
                    wished == Kind.SAMPLE && !wishes.parameters().isEmpty()
                            ? Sampling.parse(wishes.parameters())
                            : sampling);
        } catch (IllegalArgumentException e) {
            LOG.warn(
                    "{} gets the site's log policy in place of '{}' with '{}': {}",
                    bundle.application(),
                    wishes.policy(),
                    wishes.parameters(),
                    e.getMessage());
            return this;
        }
    }
}
