package dev.heddle.yarn.queues;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.scheduler.queue.PlacementRule;
import dev.heddle.scheduler.queue.PlacementRule.Action;
import dev.heddle.scheduler.queue.PlacementRule.Fallback;
import dev.heddle.scheduler.queue.PlacementRule.Subject;
import dev.heddle.yarn.config.Form;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Turns a Capacity file's queue mappings, in the old form or as JSON, into placement rules. */
final class CapacityMappings {
    private static final String MAPPINGS = CapacityFile.PREFIX + "queue-mappings";
    private static final String JSON = CapacityFile.PREFIX + "mapping-rule-json";
    private static final String RULE_CLASSES = "yarn.scheduler.queue-placement-rules";
    private static final List<String> VARIABLES =
            List.of("%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default");
    private static final List<String> MEMBERS =
            List.of("type", "matches", "policy", "parentQueue", "fallbackResult", "create", "value", "customPlacement");
    private static final List<String> POLICIES = List.of(
            "specified",
            "reject",
            "defaultQueue",
            "user",
            "applicationName",
            "primaryGroup",
            "primaryGroupUser",
            "secondaryGroup",
            "secondaryGroupUser",
            "setDefaultQueue",
            "custom");

    private final Keys keys;
    private final QueueIndex queues;
    private final Function<String, Optional<String>> files;
    private final List<PlacementRule> rules = new ArrayList<>();

    CapacityMappings(Keys keys, QueueIndex queues, Function<String, Optional<String>> files) {
        this.keys = keys;
        this.queues = queues;
        this.files = files;
    }

    List<PlacementRule> rules() {
        PlacementRule specified = PlacementRule.place("%specified", true, Fallback.REJECT);
        boolean override = keys.flag(MAPPINGS + "-override.enable", false);
        if (!override) {
            rules.add(specified);
        }
        String format = keys.global(CapacityFile.PREFIX + "mapping-rule-format", Form.TEXT, "legacy")
                .flatMap(field -> field.oneOf(List.of("legacy", "json")))
                .orElse("legacy");
        if (format.equals("json")) {
            json().ifPresent(this::addJson);
        } else {
            keys.global(MAPPINGS, Form.LIST, "").ifPresent(field -> addLegacy(field, false));
            keys.global(RULE_CLASSES + ".app-name", Form.LIST, "").ifPresent(field -> addLegacy(field, true));
        }
        keys.global(RULE_CLASSES, Form.LIST, "")
                .filter(field -> !List.of("user-group", "app-name").containsAll(Spelling.items(field.text())))
                .ifPresent(
                        field -> field.warning(
                                "Heddle does not load rule classes, and applies only the mappings. Write the rule as a mapping."));
        if (override) {
            rules.add(specified);
        }
        // With no root.default, stock takes any one queue of that name.
        rules.add(PlacementRule.place(
                queues.find("root.default").isPresent() ? "root.default" : "default", false, Fallback.REJECT));
        return rules;
    }

    private void addLegacy(Field list, boolean byApplication) {
        for (String mapping : Spelling.items(list.text())) {
            Field field = new Field("a mapping in " + list.name(), mapping, list.location(), list.problems());
            List<String> parts = Arrays.stream(mapping.split(":"))
                    .map(Spelling::trim)
                    .filter(part -> !part.isEmpty())
                    .toList();
            if (byApplication && parts.size() == 2) {
                addPlace(field, Subject.APPLICATION, parts.get(0), parts.get(1), true, Fallback.DEFAULT_QUEUE);
            } else if (!byApplication && parts.size() == 3 && List.of("u", "g").contains(parts.get(0))) {
                addPlace(
                        field,
                        parts.get(0).equals("u") ? Subject.USER : Subject.GROUP,
                        parts.get(1),
                        parts.get(2),
                        true,
                        Fallback.DEFAULT_QUEUE);
            } else {
                field.error("not a mapping. Write "
                        + (byApplication ? "APPLICATION:QUEUE" : "u:USER:QUEUE or g:GROUP:QUEUE")
                        + ", with commas between them.");
            }
        }
    }

    /** The JSON text, from the key itself or from the file that another key names. */
    private Optional<Field> json() {
        Optional<Field> inline = keys.global(JSON, Form.TEXT, "");
        return inline.isPresent()
                ? inline
                : keys.global(JSON + "-file", Form.TEXT, "")
                        .flatMap(file -> files.apply(file.text())
                                .map(text -> new Field(file.text(), text, file.location(), file.problems()))
                                .or(() -> file.refuse("no such file. Create it, or correct the path.")));
    }

    private void addJson(Field json) {
        JsonNode all;
        try {
            all = new ObjectMapper().readTree(json.text()).path("rules");
        } catch (JsonProcessingException e) {
            String where = e.getLocation() == null
                    ? ""
                    : " on its line " + e.getLocation().getLineNr();
            json.error("malformed JSON%s: %s. Mend it."
                    .formatted(where, e.getOriginalMessage().replaceFirst("(?s) ?[(\\[\n].{40,}", "")));
            return;
        }
        if (!all.isArray()) {
            json.error("there is no list of rules. Write {\"rules\": [...]}.");
            return;
        }
        for (int i = 0; i < all.size(); i++) {
            addJsonRule(new JsonRule(
                    all.get(i),
                    new Field(
                            "rule " + (i + 1) + " of " + json.name(),
                            all.get(i).toString(),
                            json.location(),
                            json.problems())));
        }
    }

    /** One rule, and the field under whose name its problems are reported. */
    private record JsonRule(JsonNode node, Field whole) {
        Optional<Field> find(String member) {
            return Optional.of(node.path(member))
                    .filter(value -> value.isValueNode()
                            && !value.isNull()
                            && !value.asText().isEmpty())
                    .map(value -> new Field(
                            member + " in " + whole.name(), value.asText(), whole.location(), whole.problems()));
        }

        Optional<Field> require(String member) {
            return find(member).or(() -> whole.refuse("it has no \"" + member + "\". Add one."));
        }
    }

    private void addJsonRule(JsonRule rule) {
        rule.node().fieldNames().forEachRemaining(member -> {
            if (!MEMBERS.contains(member)) {
                rule.whole().warning(Problem.quote(member) + " is ignored. " + Problems.choose(member, MEMBERS));
            }
        });
        Optional<Subject> type = rule.require("type")
                .flatMap(field -> field.oneOf(List.of("user", "group", "application")))
                .map(word -> Subject.valueOf(word.toUpperCase(Locale.ROOT)));
        Optional<String> matches = rule.require("matches").map(Field::text);
        Optional<String> policy = rule.require("policy").flatMap(field -> field.oneOf(POLICIES));
        if (type.isEmpty() || matches.isEmpty() || policy.isEmpty()) {
            return;
        }
        Subject subject = type.get();
        if (subject == Subject.GROUP && matches.get().equals("*")) {
            rule.whole().error("* matches users only. Write \"type\": \"user\".");
        }
        String name = subject == Subject.USER && matches.get().equals("*") ? "%user" : matches.get();
        switch (policy.get()) {
            case "reject" -> add(subject, name, Action.REJECT, "", false, Fallback.REJECT);
            case "setDefaultQueue" ->
                rule.require("value")
                        .ifPresent(queue ->
                                add(subject, name, Action.SET_DEFAULT, queue.text(), false, Fallback.NEXT_RULE));
            case "defaultQueue" -> add(subject, name, Action.PLACE, "%default", false, Fallback.REJECT);
            default -> {
                boolean create =
                        rule.find("create").map(field -> field.flag(true)).orElse(true);
                target(rule, policy.get())
                        .ifPresent(target -> addPlace(rule.whole(), subject, name, target, create, fallback(rule)));
            }
        }
    }

    private static Optional<String> target(JsonRule rule, String policy) {
        String parent =
                rule.find("parentQueue").map(field -> field.text() + ".").orElse("");
        return switch (policy) {
            case "specified" -> Optional.of("%specified");
            case "user" -> Optional.of(parent + "%user");
            case "applicationName" -> Optional.of(parent + "%application");
            case "primaryGroup" -> Optional.of(parent + "%primary_group");
            case "primaryGroupUser" -> Optional.of(parent + "%primary_group.%user");
            case "secondaryGroup" -> Optional.of(parent + "%secondary_group");
            case "secondaryGroupUser" -> Optional.of(parent + "%secondary_group.%user");
            default -> rule.require("customPlacement").map(Field::text);
        };
    }

    private static Fallback fallback(JsonRule rule) {
        return switch (rule.find("fallbackResult")
                .flatMap(field -> field.oneOf(List.of("skip", "placeDefault", "reject")))
                .orElse("skip")) {
            case "placeDefault" -> Fallback.DEFAULT_QUEUE;
            case "reject" -> Fallback.REJECT;
            default -> Fallback.NEXT_RULE;
        };
    }

    private void addPlace(
            Field field, Subject subject, String name, String target, boolean create, Fallback otherwise) {
        Arrays.stream(target.split("\\.", -1))
                .filter(part -> part.startsWith("%") && !VARIABLES.contains(part))
                .forEach(part -> field.error("there is no variable %s. %s"
                        .formatted(Problem.quote(part), Problems.choose(part, VARIABLES))));
        queues.objection(target, true).ifPresent(field::error);
        add(subject, name, Action.PLACE, target, create, otherwise);
    }

    /** A name that is the variable for its own subject, as in {@code u:%user}, matches everyone. */
    private void add(Subject subject, String name, Action action, String target, boolean create, Fallback otherwise) {
        String anyone = switch (subject) {
            case USER -> "%user";
            case APPLICATION -> "%application";
            default -> "%primary_group";
        };
        boolean everyone = name.equals(anyone);
        rules.add(new PlacementRule(
                everyone ? Subject.EVERYONE : subject,
                everyone ? Set.of() : Set.of(name),
                action,
                target,
                create,
                otherwise));
    }
}
