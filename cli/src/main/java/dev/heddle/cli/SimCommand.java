package dev.heddle.cli;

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
final class SimCommand {}
