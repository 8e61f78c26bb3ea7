package dev.heddle.fleet.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.fleet.Tree;
import dev.heddle.fleet.config.Target;
import dev.heddle.fleet.config.ValuesFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The cloud is a folder for each group, with a file for each machine. */
class CommandProviderTest extends ProviderContract {
    private static final String COMMANDS = """
            fleet.command:
              list: mkdir -p $HEDDLE_GROUP; find $HEDDLE_GROUP -type f -exec cat {} +
              add: |
                printf %s "$HEDDLE_TICKET" >ticket
                for i in $(seq $HEDDLE_COUNT); do
                  file=$(mktemp $HEDDLE_GROUP/m-XXXXXX)
                  echo "${file#*/} running 127.0.0.1" >$file
                done
              remove: rm */$HEDDLE_MACHINE
              keep-alive: echo $HEDDLE_MACHINE >>kept
            """;

    @TempDir
    Path folder;

    @Override
    protected Provider provider() {
        return provider("own", COMMANDS);
    }

    @Override
    protected Provider neighbour() {
        return provider("other", COMMANDS);
    }

    @Override
    protected void takeAway(String id) {
        Tree.write(folder, "web-own-prod-east/" + id, id + " leaving 127.0.0.1 1800000000\n");
    }

    @Test
    void commandsGetTheTicketAndKeepOnlyALeavingMachineAlive() {
        provider().growTo(2);
        List<Machine> machines = provider().list();
        takeAway(machines.get(0).id());
        machines.forEach(machine -> provider().keepAlive(machine.id()));

        assertThat(folder.resolve("ticket")).hasContent("$(secret)");
        assertThat(folder.resolve("kept")).hasContent(machines.get(0).id());
        assertThat(provider().list().get(0).deadline()).isEqualTo(Instant.ofEpochSecond(1_800_000_000));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "echo a running; echo ../b running | line 2 of its output is '../b running'",
                "echo a asleep | line 1 of its output",
                "echo a running; echo a starting | repeats an id",
                "echo a running; echo quota >&2; exit 3 | exited with status 3. It said: quota"
            })
    void aListThatCannotBeTrustedIsRefused(String command, String message) {
        Provider provider = provider("own", "fleet.command: {add: x, remove: x, list: '%s'}".formatted(command));

        assertThatThrownBy(provider::list).hasMessageContainingAll("fleet.command.list", message);
    }

    private Provider provider(String cluster, String yaml) {
        return new CommandProvider(
                new Target("east", "prod", "web", cluster),
                ValuesFile.read(Tree.write(folder, "v", yaml).resolve("v"), "v"),
                folder,
                "$(secret)");
    }
}
