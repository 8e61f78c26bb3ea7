package dev.heddle.cli.run;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What to run, and in how many containers of what size.
 *
 * @param tags of the application, for what YARN's asks cannot say
 */
public record RunRequest(
        List<String> command,
        int count,
        ContainerSize size,
        @Nullable String image,
        Set<String> tags,
        String queue,
        String name) {}
