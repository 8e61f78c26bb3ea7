package dev.heddle.cli;

import dev.heddle.api.LogLines;
import dev.heddle.api.LogQuery;
import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.reach.ManagerAddress;
import dev.heddle.cli.reach.ManagerCall;
import dev.heddle.cli.shell.Escapes;
import dev.heddle.cli.shell.Terminal;
import dev.heddle.manager.logs.ApplicationLogs;
import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.web.WebAddress;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(name = "logs", description = "Print, follow or search the logs of an application's containers.")
final class LogsCommand implements Callable<Integer> {
    @Mixin
    ConfOption conf = new ConfOption();

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the application ends.")
    boolean follow;

    @Option(
            names = "--grep",
            paramLabel = "TEXT",
            description = "Only lines with this text, in any case. It is no pattern.")
    @Nullable
    String text;

    @Option(names = "--container", paramLabel = "CONTAINER", description = "Only this container's logs.")
    @Nullable
    String container;

    @Option(names = "--file", paramLabel = "NAME", description = "Only logs of this name, such as stderr.")
    @Nullable
    String file;

    @Option(
            names = "--tail",
            paramLabel = "SIZE",
            converter = Bytes.class,
            description =
                    "Only the lines in the last SIZE bytes of each log, such as 4k. With -f, 0 shows only new lines.")
    @Nullable
    Long tailBytes;

    @Parameters(paramLabel = "ID", description = "The application.")
    String id = "";

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = conf.settingsOf(id);
        Login.configure(settings);
        ApplicationLogs.read(
                        (WebAddress.leadsToRouter(settings) ? conf.settingsBehindRouter(settings, id) : settings)
                                .hadoop(),
                        ManagerCall.agentsOf(settings, id),
                        ManagerAddress.connect(settings),
                        id,
                        new LogQuery(container, file, text, tailBytes, follow),
                        new Printer())
                .ifPresent(Terminal.ERR::println);
        return 0;
    }

    /** Names a log whenever it differs from the one before, as tail does. */
    private static final class Printer implements LogLines.Sink {
        private String shown = "";

        @Override
        public void accept(LogLines lines) {
            String name = lines.container() + "/" + lines.file();
            if (!name.equals(shown)) {
                Terminal.OUT.println("%s==> %s <==".formatted(shown.isEmpty() ? "" : "\n", Escapes.oneLine(name)));
                shown = name;
            }
            Terminal.OUT.println(String.join("\n", lines.lines()));
        }

        @Override
        public void flush() {
            // The terminal holds nothing back.
        }
    }

    static final class Bytes implements ITypeConverter<Long> {
        private static final Pattern SIZE = Pattern.compile("(\\d{1,9}) ?(?:([kmg])i?)?b?");

        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
            if (!size.matches()) {
                throw new TypeConversionException(
                        "'%s' is not a number of bytes such as 500, 4k or 1m".formatted(text));
            }
            return Long.parseLong(size.group(1)) << (size.group(2) == null ? 0 : 10 * " kmg".indexOf(size.group(2)));
        }
    }
}
