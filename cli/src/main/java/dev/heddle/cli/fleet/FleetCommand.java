package dev.heddle.cli.fleet;

import picocli.CommandLine.Command;

@Command(
        name = "fleet",
        description = "Configure, deploy and scale groups of machines.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            FleetRenderCommand.class,
            FleetPackageCommand.class,
            FleetDeployCommand.class,
            FleetRollbackCommand.class,
            FleetScaleCommand.class,
            FleetControllerCommand.class,
            FleetStatusCommand.class,
            FleetTicketCommand.class,
            FleetHostCommand.class
        })
public final class FleetCommand {}
