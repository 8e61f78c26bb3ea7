package dev.heddle.manager.notices;

import dev.heddle.api.Notice;
import dev.heddle.manager.published.QueueTree;
import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The site's settings for notices. Addresses come from here alone, so only operators can set them.
 *
 * @param heavyPreemption how many of an application's containers, within five minutes
 * @param consoleUrl where links lead, if not to the manager's own address
 */
public record NoticeConfig(List<Hook> hooks, Duration longWait, int heavyPreemption, Optional<String> consoleUrl) {
    private static final String PREFIX = "heddle.notify.";
    private static final int MAX_HOOKS = 200;

    /**
     * One webhook. An empty set lets everything through.
     *
     * @param grouping how long a notice waits for others to go with it
     * @param spacing the least time between two messages
     */
    record Hook(
            String name,
            URI url,
            Wording wording,
            Set<String> topics,
            Set<String> users,
            List<String> queues,
            Duration grouping,
            Duration spacing) {
        boolean wants(Notice notice) {
            String queue = notice.queue();
            return topics.contains(notice.kind())
                    && (users.isEmpty() || (notice.user() != null && users.contains(notice.user())))
                    && (queues.isEmpty()
                            || (queue != null
                                    && queues.stream().anyMatch(wanted -> QueueTree.isWithin(queue, wanted))));
        }

        /** The address is the secret. */
        @Override
        public String toString() {
            return name;
        }
    }

    public static NoticeConfig read(Settings site) {
        Setting<List<String>> names = site.list(PREFIX + "hooks");
        if (names.value().size() > MAX_HOOKS) {
            throw names.invalid("there may be %d hooks. Merge some.".formatted(MAX_HOOKS));
        }
        for (String key : site.keysUnder(PREFIX + "hook.")) {
            if (names.value().stream().noneMatch(name -> key.startsWith(PREFIX + "hook." + name + "."))) {
                throw new ConfigException(
                        site.text(key, "").location(),
                        "%s belongs to no hook. Add its hook's name to %s.".formatted(key, names.key()));
            }
        }
        Setting<Optional<String>> console = site.optionalText(PREFIX + "console-url");
        return new NoticeConfig(
                names.value().stream().distinct().map(name -> hook(site, name)).toList(),
                site.seconds(PREFIX + "long-wait-seconds", 600).atLeast(1).value(),
                site.integer(PREFIX + "heavy-preemption-containers", 10)
                        .atLeast(1)
                        .value(),
                console.value().map(given -> webAddress(console).toString().replaceFirst("/+$", "")));
    }

    private static Hook hook(Settings site, String name) {
        String prefix = PREFIX + "hook." + name + ".";
        Setting<String> format = site.text(prefix + "format", "json");
        Setting<List<String>> topics =
                site.list(prefix + "events", Topic.codes().toArray(String[]::new));
        if (topics.value().isEmpty() || !Topic.codes().containsAll(topics.value())) {
            throw topics.invalid("not every event is known. Choose among " + String.join(", ", Topic.codes()) + ".");
        }
        return new Hook(
                name,
                webAddress(site.optionalText(prefix + "url")),
                Stream.of(Wording.values())
                        .filter(each -> each.name().equalsIgnoreCase(format.value()))
                        .findAny()
                        .orElseThrow(() -> format.invalid("this format is not known. Write json, slack or lark.")),
                Set.copyOf(topics.value()),
                Set.copyOf(names(site.list(prefix + "users"))),
                names(site.list(prefix + "queues")).stream()
                        .map(queue -> QueueTree.isWithin(queue, "root") ? queue : "root." + queue)
                        .toList(),
                site.seconds(prefix + "group-seconds", 10)
                        .atLeast(0)
                        .atMost(3_600)
                        .value(),
                Duration.ofMinutes(1)
                        .dividedBy(site.integer(prefix + "messages-per-minute", 6)
                                .atLeast(1)
                                .atMost(60)
                                .value()));
    }

    private static List<String> names(Setting<List<String>> names) {
        if (names.value().stream().anyMatch(name -> name.matches("(?s).*[\\s;].*|.+\\*.*|\\*.+"))) {
            throw names.invalid("these are not whole names. Separate them with commas, or write * alone for any.");
        }
        return names.value().contains("*") ? List.of() : names.value();
    }

    /** A refusal does not quote the value, which may be a secret. */
    private static URI webAddress(Setting<Optional<String>> setting) {
        try {
            URI url = new URI(setting.value().orElse(""));
            if (url.toString().matches("(?i)https?://[^/@]+(/.*)?")
                    && url.toURL().getPort() <= 0xFFFF) {
                return url;
            }
        } catch (URISyntaxException | MalformedURLException malformed) {
            // Refused below.
        }
        throw new ConfigException(
                setting.location(),
                setting.key() + " must be a web address, with no user or space in it. Write https://HOST/PATH.");
    }
}
