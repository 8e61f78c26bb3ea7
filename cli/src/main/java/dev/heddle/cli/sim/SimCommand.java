package dev.heddle.cli.sim;

import picocli.CommandLine.Command;

@Command(
        name = "sim",
        description = "Try a scheduler without a cluster.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            ReplayCommand.class,
            SwarmCommand.class,
            PackCommand.class,
            AutoscaleCommand.class,
            SimClustersCommand.class
        })
public final class SimCommand {}
