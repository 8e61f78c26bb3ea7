package dev.heddle.cli;

import static dev.heddle.cli.shell.Words.time;

import dev.heddle.api.AccessToken;
import dev.heddle.api.Operations;
import dev.heddle.api.Page;
import dev.heddle.cli.shell.Converters;
import dev.heddle.cli.shell.Table;
import dev.heddle.cli.shell.Terminal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        description = "Manage access tokens, with which scripts sign in over HTTP.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {TokenCommand.Create.class, TokenCommand.Show.class, TokenCommand.Revoke.class})
final class TokenCommand {
    @Command(name = "create", description = "Make a token and print it, this once. Give it to heddle in HEDDLE_TOKEN.")
    static final class Create extends Report<AccessToken.Issued> {
        @Parameters(paramLabel = "NAME", description = "What it is for.")
        String name = "";

        @Option(
                names = "--user",
                paramLabel = "USER",
                description = "Whose rights it has. Default: your own. For another's, be an administrator.")
        @Nullable
        String user;

        @Option(
                names = "--life",
                paramLabel = "TIME",
                converter = Converters.Time.class,
                description = "As in 12h or 90d. Default: 30d.")
        @Nullable
        Duration life;

        @Override
        AccessToken.Issued fetch(Operations cluster) {
            return cluster.issueAccessToken(name, user, life);
        }

        @Override
        void print(AccessToken.Issued issued, Terminal out) {
            out.println(issued.secret());
        }
    }

    record Tokens(List<AccessToken> tokens) {}

    @Command(name = "list", description = "List your tokens, or everybody's if you are an administrator.")
    static final class Show extends Report<Tokens> {
        @Override
        Tokens fetch(Operations cluster) {
            return new Tokens(Page.collect(cluster::accessTokens));
        }

        @Override
        void print(Tokens answer, Terminal out) {
            Table table = new Table().row("ID", "USER", "NAME", "CREATED", "EXPIRES");
            answer.tokens()
                    .forEach(token -> table.row(
                            token.id(),
                            token.user(),
                            token.name(),
                            time(token.createdAtMillis()),
                            time(token.expiresAtMillis())));
            table.printTo(out);
        }
    }

    @Command(name = "revoke", description = "End a token at once.")
    static final class Revoke extends Report<AccessToken> {
        @Parameters(paramLabel = "ID", description = "From heddle token list.")
        String id = "";

        @Override
        AccessToken fetch(Operations cluster) {
            return cluster.revokeAccessToken(id);
        }

        @Override
        void print(AccessToken token, Terminal out) {
            out.println("Revoked " + token.id());
        }
    }
}
