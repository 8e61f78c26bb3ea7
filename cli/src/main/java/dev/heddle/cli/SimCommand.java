package dev.heddle.cli;

import picocli.CommandLine.Command;

@Command(
        name = "sim",
        description = "Try a scheduler without a cluster.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {SwarmCommand.class})
final class SimCommand {}
