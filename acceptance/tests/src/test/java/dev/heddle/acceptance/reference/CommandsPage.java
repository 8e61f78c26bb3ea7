package dev.heddle.acceptance.reference;

import static dev.heddle.acceptance.reference.Markdown.code;
import static java.util.stream.Collectors.joining;

import dev.heddle.cli.Heddle;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Every command, in the words of its {@code --help}. */
final class CommandsPage {
    private CommandsPage() {}

    static Markdown write() {
        List<CommandSpec> commands = leaves(Heddle.commandLine()).toList();
        Markdown page = new Markdown()
                .add("# Commands")
                .add(
                        "What `heddle COMMAND --help` prints. [Commands](../commands.md) has what they share, their JSON, and examples. All are [public](../compatibility.md#what-is-public).")
                .table(
                        List.of("Command", "Does"),
                        commands.stream()
                                .map(command -> List.of(
                                        "[%s](#%s)"
                                                .formatted(
                                                        code(name(command)),
                                                        name(command).replace(' ', '-')),
                                        words(command.usageMessage().description())))
                                .toList());
        for (CommandSpec command : commands) {
            page.add("## " + name(command))
                    .add(code(synopsis(command)) + "\n\n"
                            + words(command.usageMessage().description()));
            List<List<String>> arguments = Stream.<ArgSpec>concat(
                            command.positionalParameters().stream(), options(command))
                    .map(argument -> List.of(code(spelling(argument)), words(argument.description())))
                    .toList();
            if (!arguments.isEmpty()) {
                page.table(List.of("Argument", "Meaning"), arguments);
            }
        }
        return page;
    }

    private static Stream<CommandSpec> leaves(CommandLine command) {
        return command.getSubcommands().isEmpty()
                ? Stream.of(command.getCommandSpec())
                : command.getSubcommands().values().stream().flatMap(CommandsPage::leaves);
    }

    private static String name(CommandSpec command) {
        return command.qualifiedName().substring("heddle ".length());
    }

    /** Sorted, because reflection gives a class's fields in no promised order. */
    private static Stream<OptionSpec> options(CommandSpec command) {
        return command.options().stream()
                .filter(option -> !option.inherited() && !option.hidden())
                .sorted(Comparator.comparing(option -> option.longestName().replaceFirst("^-+", "")));
    }

    private static String synopsis(CommandSpec command) {
        return Stream.of(
                        Stream.of(command.qualifiedName()),
                        options(command).filter(CommandsPage::isNeeded).map(CommandsPage::spelling),
                        options(command)
                                .filter(option -> !isNeeded(option))
                                .limit(1)
                                .map(option -> "[OPTIONS]"),
                        command.positionalParameters().stream()
                                .map(each -> isNeeded(each) ? spelling(each) : "[" + spelling(each) + "]"))
                .flatMap(part -> part)
                .collect(joining(" "));
    }

    /** In a group of alternatives, picocli calls each one required. */
    private static boolean isNeeded(ArgSpec argument) {
        return argument.required() && argument.group() == null;
    }

    private static String spelling(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return String.join(", ", option.names()) + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
        }
        return argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
    }

    private static String words(String[] description) {
        return String.join(" ", description).formatted().replaceAll("\\s+", " ").replaceAll("[*<$]", "\\\\$0");
    }
}
