package dev.heddle.yarn.queues;

import dev.heddle.scheduler.queue.PlacementRule;
import dev.heddle.scheduler.queue.PlacementRule.Action;
import dev.heddle.scheduler.queue.PlacementRule.Fallback;
import dev.heddle.scheduler.queue.PlacementRule.Subject;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Spelling;
import dev.heddle.yarn.config.XmlElement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns a Fair file's {@code <queuePlacementPolicy>}, or the site keys that stand in for it, into placement rules. */
final class FairPlacement {
    private static final String SPECIFIED = "%specified";
    private static final String DEFAULT_QUEUE = "root.default";
    private static final List<String> NAMES = List.of(
            "specified", "user", "primaryGroup", "secondaryGroupExistingQueue", "nestedUserQueue", "default", "reject");

    private final Keys keys;
    private final Problems problems;
    private final QueueIndex queues;
    private final boolean toleratesDeadRules;

    /**
     * One {@code <rule>}.
     *
     * @param paths what it yields, in the order tried, each below root or below its nested rule's queue
     * @param certain whether it settles every application, so that no later rule is reached
     */
    private record Step(String name, List<String> paths, boolean create, boolean certain) {}

    FairPlacement(Keys keys, QueueIndex queues) {
        this.keys = keys;
        this.problems = keys.problems();
        this.queues = queues;
        this.toleratesDeadRules = keys.flag(FairFile.PREFIX + "no-terminal-rule.check", false);
    }

    /** The rule for one user's or group's {@code <defaultQueue>}. */
    PlacementRule home(Subject subject, String name, Field queue) {
        String path = QueueNames.fromRoot(queue.text());
        queues.objection(path, false).ifPresent(queue::error);
        return new PlacementRule(subject, Set.of(name), Action.PLACE, path, false, Fallback.NEXT_RULE);
    }

    /** The last policy's rules. {@code homes} come straight after the queue that an application itself names. */
    List<PlacementRule> rules(List<XmlElement> policies, List<PlacementRule> homes) {
        for (int i = 0; i < policies.size() - 1; i++) {
            problems.warning(policies.get(i).location(), "a later <queuePlacementPolicy> replaces this one. Keep one.");
        }
        List<PlacementRule> rules = policies.isEmpty() ? List.of() : declared(policies.get(policies.size() - 1));
        rules = new ArrayList<>(rules.isEmpty() ? fromSite() : rules);
        rules.addAll(rules.stream().map(PlacementRule::target).toList().indexOf(SPECIFIED) + 1, homes);
        return rules;
    }

    private List<PlacementRule> fromSite() {
        boolean create = keys.flag(FairFile.PREFIX + "allow-undeclared-pools", true);
        boolean byUser = keys.flag(FairFile.PREFIX + "user-as-default-queue", true);
        List<PlacementRule> rules = new ArrayList<>(List.of(place(SPECIFIED, create)));
        if (byUser) {
            rules.add(place("root.%user", create));
        }
        if (!byUser || !create) {
            rules.add(place(DEFAULT_QUEUE, true));
        }
        return rules;
    }

    private List<PlacementRule> declared(XmlElement policy) {
        List<XmlElement> elements = new Elements(Elements.RULES, "", policy.children(), problems).all("rule");
        if (elements.isEmpty()) {
            problems.warning(
                    policy.location(),
                    "<queuePlacementPolicy> has no rules, so the default ones apply. Add rules, or remove it.");
        }
        List<PlacementRule> rules = new ArrayList<>();
        for (int i = 0; i < elements.size(); i++) {
            XmlElement element = elements.get(i);
            Optional<Step> step = step(element);
            if (step.isPresent()) {
                Optional<Step> nested = nested(element, step.get());
                rules.addAll(nested.map(parent -> below(parent, step.get())).orElseGet(() -> alone(step.get())));
                boolean certain =
                        step.get().certain() && nested.map(Step::certain).orElse(true);
                checkReach(element, step.get().name(), certain, i == elements.size() - 1);
            }
        }
        return rules;
    }

    private void checkReach(XmlElement rule, String name, boolean certain, boolean last) {
        if (certain && !last) {
            String message = "the rules after \"%s\" can never be reached, since it settles every application. %s"
                    .formatted(
                            name,
                            name.equals("reject")
                                    ? "Make it the last rule."
                                    : "Add create=\"false\" to it, or remove the later rules.");

            problems.add(
                    toleratesDeadRules
                            ? Problem.warning(rule.location(), message)
                            : Problem.error(rule.location(), message));
        } else if (last && !certain) {
            problems.error(
                    rule.location(),
                    "an application can get past the last rule, \"%s\". End with <rule name=\"default\"/> or <rule name=\"reject\"/>."
                            .formatted(name));
        }
    }

    private Optional<Step> step(XmlElement rule) {
        String name = Elements.nameOf(rule);
        if (!NAMES.contains(name)) {
            problems.error(
                    rule.location(),
                    "there is no placement rule %s. %s".formatted(Problem.quote(name), Problems.choose(name, NAMES)));
            return Optional.empty();
        }
        List<String> attributes =
                name.equals("default") ? List.of("name", "create", "queue") : List.of("name", "create");
        rule.attributes().keySet().stream()
                .filter(attribute -> !attributes.contains(attribute))
                .forEach(attribute -> problems.warning(
                        rule.location(),
                        "the attribute %s of rule \"%s\" is ignored. %s"
                                .formatted(attribute, name, Problems.choose(attribute, attributes))));
        boolean create =
                attribute(rule, "create").map(field -> field.flag(false)).orElse(true);
        return Optional.of(
                switch (name) {
                    case "specified" -> new Step(name, List.of(SPECIFIED), create, false);
                    case "user", "nestedUserQueue" -> new Step(name, List.of("%user"), create, create);
                    case "primaryGroup" -> new Step(name, List.of("%primary_group"), create, create);
                    // Despite the name, stock tries the primary group first.
                    case "secondaryGroupExistingQueue" ->
                        new Step(name, List.of("%primary_group", "%secondary_group"), false, false);
                    case "default" ->
                        new Step(
                                name,
                                List.of(attribute(rule, "queue")
                                        .map(Field::text)
                                        .orElse(DEFAULT_QUEUE)),
                                create,
                                create);
                    default -> new Step(name, List.of(), false, true);
                });
    }

    private Optional<Field> attribute(XmlElement rule, String name) {
        return rule.attribute(name)
                .filter(value -> !Spelling.trim(value).isEmpty())
                .map(value -> new Field(
                        name + " of rule \"" + Elements.nameOf(rule) + "\"", value, rule.location(), problems));
    }

    /** The rule inside a rule, which names the parent queue. */
    private Optional<Step> nested(XmlElement rule, Step outer) {
        List<XmlElement> inside = new Elements(Elements.RULES, "", rule.children(), problems).all("rule");
        if (inside.isEmpty()) {
            if (outer.name().equals("nestedUserQueue")) {
                problems.error(
                        rule.location(),
                        "nestedUserQueue needs a rule inside it to name the parent. Add one, such as <rule name=\"primaryGroup\"/>.");
            }
            warnOfTarget(rule, outer, "");
            return Optional.empty();
        }
        if (inside.size() > 1) {
            problems.warning(
                    inside.get(0).location(),
                    "only the last rule inside \"%s\" is used. Give each its own outer rule.".formatted(outer.name()));
        }
        XmlElement element = inside.get(inside.size() - 1);
        Optional<Step> inner = step(element);
        inner.ifPresent(step -> {
            if (List.of("specified", "default", "reject").contains(outer.name())) {
                problems.error(
                        element.location(),
                        "rule \"%s\" takes no rule inside it. Put the two side by side.".formatted(outer.name()));
            } else if (List.of("reject", "nestedUserQueue").contains(step.name())
                    || step.paths().equals(outer.paths())) {
                problems.error(
                        element.location(),
                        "rule \"%s\" cannot name the parent for \"%s\". Use a group rule, default or specified."
                                .formatted(step.name(), outer.name()));
            }
            if (step.name().equals("specified") && !step.create() && outer.create()) {
                problems.warning(
                        element.location(),
                        "create=\"false\" is ignored here: the named parent is made along with the leaf. To prevent that, put it on the outer rule.");
            }
            warnOfTarget(element, step, ".%user");
        });
        return inner;
    }

    /** Stock finds out only when an application is submitted. */
    private void warnOfTarget(XmlElement rule, Step step, String below) {
        if (step.name().equals("default")) {
            queues.objection(QueueNames.fromRoot(step.paths().get(0)) + below, step.create())
                    .ifPresent(why -> problems.warning(rule.location(), "rule \"default\" places nothing: " + why));
        }
    }

    private static List<PlacementRule> alone(Step step) {
        if (step.name().equals("reject")) {
            return List.of(new PlacementRule(Subject.EVERYONE, Set.of(), Action.REJECT, "", false, Fallback.REJECT));
        }
        return step.paths().stream()
                .map(path -> place(fromRoot(path), step.create()))
                .toList();
    }

    private List<PlacementRule> below(Step parent, Step step) {
        List<PlacementRule> rules = new ArrayList<>();
        for (String parentPath : parent.paths()) {
            for (String path : step.paths()) {
                PlacementRule rule =
                        PlacementRule.place(fromRoot(parentPath) + "." + path, step.create(), Fallback.NEXT_RULE);
                (parent.create() ? Optional.of(rule) : onlyBelowDeclared(parentPath, rule)).ifPresent(rules::add);
            }
        }
        return rules;
    }

    /** A rule makes a whole path or none of it. To make only the leaf, it is limited to those whose parent is declared. */
    private Optional<PlacementRule> onlyBelowDeclared(String parentPath, PlacementRule rule) {
        if (parentPath.equals(SPECIFIED)) {
            return Optional.of(rule);
        }
        if (!parentPath.startsWith("%")) {
            return queues.find(fromRoot(parentPath)).map(declared -> rule);
        }
        Set<String> names = new HashSet<>();
        for (QueueSpec queue : queues.find(QueueNames.ROOT).orElseThrow().children()) {
            if (!queue.isLeaf()) {
                names.add(queue.name());
                names.add(queue.name().replace("_dot_", "."));
            }
        }
        Subject subject = switch (parentPath) {
            case "%user" -> Subject.USER;
            case "%primary_group" -> Subject.PRIMARY_GROUP;
            default -> Subject.GROUP;
        };
        return Optional.of(
                new PlacementRule(subject, names, Action.PLACE, rule.target(), rule.create(), rule.otherwise()));
    }

    private static String fromRoot(String path) {
        return path.equals(SPECIFIED) ? path : QueueNames.fromRoot(path);
    }

    /** A rule that may make its queue and still fails has met a parent, and stock then refuses the application. */
    private static PlacementRule place(String target, boolean create) {
        return PlacementRule.place(target, create, create ? Fallback.REJECT : Fallback.NEXT_RULE);
    }
}
