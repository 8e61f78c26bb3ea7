package dev.heddle.agent.image;

import dev.heddle.yarn.config.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a container's {@code YARN_CONTAINER_RUNTIME_*} variables ask for, checked against what the site allows. */
public record ImageRequest(String image, String network, String hostname, List<Mount> mounts, List<String> tmpfs) {
    private static final String TYPE = "YARN_CONTAINER_RUNTIME_TYPE";
    private static final String PREFIX = "YARN_CONTAINER_RUNTIME_DOCKER_";
    private static final Set<String> SUPPORTED =
            Set.of("IMAGE", "MOUNTS", "TMPFS_MOUNTS", "CONTAINER_NETWORK", "CONTAINER_HOSTNAME");
    private static final int MAX_MOUNTS = 100;
    private static final int MAX_NAME_CHARS = 512;
    private static final Pattern NAME = Pattern.compile(
            "([a-zA-Z\\d][a-zA-Z\\d.-]*(:\\d+)?/)?[a-z\\d][a-z\\d_./-]*(:\\w[\\w.-]*)?(@sha256:[a-f\\d]{64})?");

    /** Podman would read these from the machine's own files, with the agent's rights. */
    private static final Pattern TRANSPORT = Pattern.compile(
            "(dir|oci|sif|tarball|ostree|docker|containers-storage|(oci|docker)-archive|docker-daemon):");

    /** Nothing for a plain process. Throws {@link IOException} with the reason for what is not allowed. */
    public static Optional<ImageRequest> read(Map<String, String> variables, ImageConfig site) throws IOException {
        String runtime = valueOr(variables, TYPE, site.defaultRuntime());
        if (runtime.isEmpty() || runtime.equalsIgnoreCase("default")) {
            return Optional.empty();
        }
        require(
                runtime.equalsIgnoreCase("docker"),
                "Heddle does not support %s=%s. Use docker, or unset it".formatted(TYPE, runtime));
        require(site.allowed().value(), "this node runs no images. Add docker to " + ImageConfig.RUNTIMES);
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            String name = variable.getKey();
            require(
                    !name.startsWith(PREFIX)
                            || SUPPORTED.contains(name.substring(PREFIX.length()))
                            || variable.getValue().matches("(?i)|false"),
                    "Heddle does not support %s. Unset it".formatted(name));
        }
        String network = valueOr(variables, PREFIX + "CONTAINER_NETWORK", site.defaultNetwork());
        require(
                site.networks().contains(network),
                "the network '%s' is not among those that this node allows, %s".formatted(network, site.networks()));
        String hostname = valueOr(variables, PREFIX + "CONTAINER_HOSTNAME", "");
        require(hostname.matches("|[a-zA-Z\\d][\\w.-]{0,63}"), "'%s' cannot be a host name".formatted(hostname));
        List<Mount> mounts = new ArrayList<>();
        for (String text : items(variables, "MOUNTS")) {
            mounts.add(allowed(text, site));
        }
        List<String> tmpfs = items(variables, "TMPFS_MOUNTS");
        for (String path : tmpfs) {
            require(path.matches("/[^:]+"), "'%s' is not a place for a tmpfs. Write an absolute path".formatted(path));
        }
        return Optional.of(new ImageRequest(
                trusted(valueOr(variables, PREFIX + "IMAGE", site.defaultImage()), site),
                network,
                hostname,
                mounts,
                tmpfs));
    }

    /** As in stock, {@code library} stands for the images whose names have no slash. */
    private static String trusted(String image, ImageConfig site) throws IOException {
        require(!image.isEmpty(), "it names no image. Set " + PREFIX + "IMAGE");
        require(
                image.length() <= MAX_NAME_CHARS
                        && NAME.matcher(image).matches()
                        && !image.contains("..")
                        && !TRANSPORT.matcher(image).lookingAt(),
                "%s is not the name of an image in a registry".formatted(Problem.quote(image)));
        String full = image.contains("/") ? image : "library/" + image;
        require(
                site.registries().stream().anyMatch(registry -> full.startsWith(registry.replaceFirst("/*$", "/"))),
                "the image %s is not from one of the docker.trusted.registries in container-executor.cfg, which are %s"
                        .formatted(image, site.registries()));
        return image;
    }

    /** Links are resolved first, and it is the result that is mounted. */
    private static Mount allowed(String text, ImageConfig site) throws IOException {
        Mount asked = Mount.parse(text, true);
        Optional<Path> source = real(asked.source().toString());
        boolean listed = source.isPresent()
                && Stream.concat(site.writable().stream(), asked.writable() ? Stream.empty() : site.readable().stream())
                        .flatMap(path -> real(path).stream())
                        .anyMatch(source.get()::startsWith);
        require(
                listed,
                "%s does not exist, or is outside the docker.allowed.%s-mounts of container-executor.cfg"
                        .formatted(asked.source(), asked.writable() ? "rw" : "ro"));
        return new Mount(source.orElseThrow(), asked.target(), asked.writable());
    }

    private static Optional<Path> real(String path) {
        try {
            return Optional.of(Path.of(path).toRealPath());
        } catch (IOException missing) {
            return Optional.empty();
        }
    }

    private static List<String> items(Map<String, String> variables, String name) throws IOException {
        List<String> items = Stream.of(valueOr(variables, PREFIX + name, "").split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
        require(
                items.size() <= MAX_MOUNTS,
                "%s has %d entries, and the limit is %d".formatted(PREFIX + name, items.size(), MAX_MOUNTS));
        return items;
    }

    private static String valueOr(Map<String, String> variables, String name, String fallback) {
        String value = variables.getOrDefault(name, "").strip();
        return value.isEmpty() ? fallback : value;
    }

    private static void require(boolean holds, String problem) throws IOException {
        if (!holds) {
            throw new IOException(problem);
        }
    }
}
