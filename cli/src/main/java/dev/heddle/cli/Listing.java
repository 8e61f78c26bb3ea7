package dev.heddle.cli;

import static java.util.Objects.requireNonNull;

import dev.heddle.api.Operations;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * A report that may be over all the named clusters.
 *
 * @param <T> the answer
 */
abstract class Listing<T> extends Report<T> {
    @Option(names = "--all", description = "Over all the clusters in heddle.clusters. Through a router it always is.")
    boolean all;

    @Spec
    @Nullable
    CommandSpec command;

    @Override
    Operations connect() {
        if (all && conf.namesCluster()) {
            throw new ParameterException(requireNonNull(command).commandLine(), "Give --all or --cluster, not both.");
        }
        return all ? conf.allClusters() : super.connect();
    }
}
