package dev.heddle.cli;

import dev.heddle.cli.reach.ConfOption;
import dev.heddle.cli.run.ContainerSize;
import dev.heddle.cli.run.Run;
import dev.heddle.cli.run.RunRequest;
import dev.heddle.cli.shell.Converters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "run",
        sortOptions = false,
        showEndOfOptionsDelimiterInUsageHelp = true,
        description = "Run a command in containers, and stream its output.")
final class RunCommand implements Callable<Integer> {
    private static final int MAX_CONTAINERS = 10_000;

    static final class Count extends Converters.Bounded {
        Count() {
            super(MAX_CONTAINERS);
        }
    }

    static final class Gpus implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d{1,4}|0?\\.\\d{1,3}")) {
                throw new TypeConversionException(
                        "'%s' is not a whole number, or a share such as 0.25".formatted(text));
            }
            return Double.valueOf(text);
        }
    }

    @Option(
            names = "-n",
            paramLabel = "N",
            converter = Count.class,
            description = "How many containers, up to 10,000. Default: 1.")
    int count = 1;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = Converters.Megabytes.class,
            description = "For each container, in m, g or t. A bare number is megabytes. Default: 512m.")
    long memoryMb = 512;

    @Option(
            names = "--cores",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "For each container. Default: 1.")
    int cores = 1;

    @Option(
            names = "--gpus",
            paramLabel = "N",
            converter = Gpus.class,
            description = "For each container: a whole number, or a share of one such as 0.25. Default: none.")
    double gpus;

    @Option(names = "--gang", description = "Start all the containers together, or none.")
    boolean gang;

    @Option(names = "--image", paramLabel = "IMAGE", description = "Run the command in this Docker or OCI image.")
    @Nullable
    String image;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Default: the one that the cluster chooses.")
    String queue = YarnConfiguration.DEFAULT_QUEUE_NAME;

    @Option(names = "--name", paramLabel = "NAME", description = "The application's name. Default: the program's.")
    @Nullable
    String name;

    @Option(names = "--tag", paramLabel = "TAG", description = "A tag for the application. May be repeated.")
    List<String> givenTags = new ArrayList<>();

    @Mixin
    ConfOption conf = new ConfOption();

    @Parameters(
            paramLabel = "CMD",
            arity = "1..*",
            description =
                    "The program and its arguments, which arrive exactly as given. For a shell, write sh -c '...'.")
    List<String> command = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        // Not the arguments: a name is public, and they may hold secrets.
        String title = Objects.requireNonNullElse(name, command.get(0));
        Set<String> tags = new HashSet<>(givenTags);
        if (gang) {
            tags.add("heddle.gang=" + count);
        }
        if (gpus > 0 && gpus < 1) {
            tags.add("heddle.gpu-share=" + gpus);
        }
        Run.execute(
                new RunRequest(
                        command,
                        count,
                        new ContainerSize(memoryMb, cores, (long) Math.ceil(gpus)),
                        image,
                        tags,
                        queue,
                        title),
                conf.settings());
        return 0;
    }
}
