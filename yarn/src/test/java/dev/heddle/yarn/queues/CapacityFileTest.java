package dev.heddle.yarn.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Admission;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.Absolute;
import dev.heddle.scheduler.queue.Amount.ByWeight;
import dev.heddle.scheduler.queue.Amount.OfParent;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.QueueSpec.OnDemand;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityFileTest {
    /** Five lines, so what a test adds starts on line 6. */
    private static final String TREE = """
            root.queues=default, prod
            root.default.capacity=30
            root.prod.capacity=70
            root.prod.queues=etl
            root.prod.etl.capacity=100
            """;

    private Site site;

    @BeforeEach
    void folder(@TempDir Path dir) {
        site = new Site(dir);
    }

    @Test
    void aBareQueueHasStocksDefaults() {
        QueueSpec queue = site.capacity(TREE).queue("root.default");

        assertThat(queue.share(""))
                .isEqualTo(new Share(
                        Amount.all(new OfParent(0.3)),
                        new Governed<>(
                                Amount.all(new OfParent(1)), "yarn.scheduler.capacity.root.default.maximum-capacity"),
                        Share.AS_GUARANTEED,
                        new Governed<>(0.1, "yarn.scheduler.capacity.maximum-am-resource-percent")));
        assertThat(queue.ordering()).isEqualTo(Ordering.FIFO);
        assertThat(queue.userLimit().factor().value()).isEqualTo(1);
        assertThat(queue.admission().maxApplications().value()).isEqualTo(3000);
        assertThat(queue.admission().submit().value()).isEqualTo(Access.NOBODY);
        assertThat(site.queue("root").admission().submit().value()).isEqualTo(Access.EVERYONE);
        assertThat(site.plan().tuning().memoryOnly()).isTrue();
        assertThat(site.rules()).containsExactly("%specified+ REJECT", "root.default REJECT");
        assertThat(site.warnings()).isEmpty();
    }

    @Test
    void aLeafInheritsWhatStockHandsDown() {
        site.capacity(TREE + """
                root.prod.state=stopped
                root.prod.maximum-application-lifetime=100
                root.prod.maximum-allocation=memory-mb=2G
                root.prod.disable_preemption=true
                root.prod.user-settings.ann.lee.weight=2
                root.prod.preemption.max-of-node=0.5
                root.prod.etl.maximum-allocation-vcores=2
                root.prod.etl.ordering-policy=fair
                root.prod.etl.acl_submit_applications=ann ops
                root.prod.etl.minimum-user-limit-percent=25
                user-limit-factor=3
                max-parallel-apps=8
                user.max-parallel-apps=4
                user.ann.lee.max-parallel-apps=6""");
        QueueSpec etl = site.queue("root.prod.etl");
        Admission admission = etl.admission();

        assertThat(site.warnings()).isEmpty();
        assertThat(admission.open()).isEqualTo(new Governed<>(false, "yarn.scheduler.capacity.root.prod.state"));
        assertThat(admission.maxLifetime())
                .isEqualTo(admission.defaultLifetime())
                .isEqualTo(Duration.ofSeconds(100));
        assertThat(admission.largestContainer().value().byType())
                .isEqualTo(Map.of(0, new Absolute(2048), 1, new Absolute(2000)));
        assertThat(admission.submit().value()).isEqualTo(new Access(false, Set.of("ann"), Set.of("ops")));
        assertThat(admission.maxRunning().value()).isEqualTo(8);
        assertThat(etl.ordering()).isEqualTo(Ordering.FAIR);
        assertThat(etl.preemption().preemptable()).isFalse();
        assertThat(etl.preemption().maxOfNode()).isEqualTo(0.5);
        assertThat(etl.userLimit().minimumFraction().value()).isEqualTo(0.25);
        assertThat(etl.userLimit().factor().value()).isEqualTo(3);
        assertThat(etl.userLimit().weights()).isEqualTo(Map.of("ann.lee", 2.0));
        assertThat(site.plan().maxRunningPerUser().value()).isEqualTo(4);
        assertThat(site.plan().maxRunningByUser()).containsOnlyKeys("ann.lee");
    }

    @Test
    void capacitiesMayBeWeightsSizesOrAMixture() {
        site.capacity("""
                legacy-queue-mode.enabled=false
                root.queues=a,b,c
                root.a.capacity=2.5w
                root.b.capacity=[memory=1.5Gi,vcores=2]
                root.b.maximum-capacity=[memory=4096]
                root.c.capacity=[memory=50%, vcores=3w]""");

        assertThat(site.queue("root.a").share("").guarantee()).isEqualTo(Amount.all(new ByWeight(2.5)));
        assertThat(site.queue("root.b").share("").guarantee().byType())
                .isEqualTo(Map.of(0, new Absolute(1536), 1, new Absolute(2000)));
        assertThat(site.queue("root.b").share("").maximum().value().part(1)).isEqualTo(new OfParent(1));
        assertThat(site.queue("root.c").share("").guarantee().byType())
                .isEqualTo(Map.of(0, new OfParent(0.5), 1, new ByWeight(3)));
        assertThat(site.queue("root.a").admission().maxApplications()).isEqualTo(Admission.ANY_NUMBER);
    }

    @Test
    void aQueueHasAShareOfJustTheLabelsThatItMayUse() {
        site.capacity(TREE + """
                root.default.accessible-node-labels=\s
                root.prod.accessible-node-labels=gpu
                root.prod.default-node-label-expression=gpu
                root.prod.accessible-node-labels.gpu.capacity=100
                root.prod.etl.accessible-node-labels.gpu.capacity=100
                root.prod.etl.accessible-node-labels.gpu.maximum-am-resource-percent=0.4""");
        QueueSpec etl = site.queue("root.prod.etl");

        assertThat(site.queue("root.default").shares()).containsOnlyKeys("");
        assertThat(site.queue("root").share("gpu").guarantee()).isEqualTo(Amount.all(new OfParent(1)));
        assertThat(etl.shares()).containsOnlyKeys("", "gpu");
        assertThat(etl.share("gpu").mastersFraction().value()).isEqualTo(0.4);
        assertThat(etl.defaultPartition()).isEqualTo("gpu");
        assertThat(etl.admission().maxApplications().value()).isEqualTo(10_000);
    }

    @Test
    void priorityCountsOnlyBelowThePolicyThatHeedsIt() {
        String priority = TREE + "root.prod.etl.priority=5\n";

        assertThat(site.capacity(priority).queue("root.prod.etl").priority()).isZero();
        assertThat(site.warnings()).singleElement().asString().contains("priority-utilization");
        assertThat(site.capacity(priority + "root.ordering-policy=priority-utilization")
                        .queue("root.prod.etl")
                        .priority())
                .isEqualTo(5);
    }

    @Test
    void queuesAreMadeFromEitherKindOfTemplate() {
        site.capacity("""
                root.queues=old,new
                root.old.capacity=1w
                root.old.auto-create-child-queue.enabled=true
                root.old.leaf-queue-template.capacity=5
                root.new.capacity=1w
                root.new.auto-queue-creation-v2.enabled=true
                root.new.auto-queue-creation-v2.max-queues=9
                root.*.auto-queue-creation-v2.template.capacity=2w
                root.new.auto-queue-creation-v2.leaf-template.capacity=3w
                root.new.*.auto-queue-creation-v2.template.ordering-policy=fair""");
        OnDemand old = site.queue("root.old").onDemand();
        OnDemand flexible = site.queue("root.new").onDemand();

        assertThat(site.warnings()).isEmpty();
        assertThat(old.parent()).isNull();
        assertThat(old.leaf().share("").guarantee()).isEqualTo(Amount.all(new OfParent(0.05)));
        assertThat(flexible.depth()).isEqualTo(2);
        assertThat(flexible.maxChildren().value()).isEqualTo(9);
        assertThat(flexible.leaf().share("").guarantee()).isEqualTo(Amount.all(new ByWeight(3)));
        assertThat(flexible.leaf().userLimit().factor().value()).isEqualTo(-1);
        assertThat(flexible.parent().share("").guarantee()).isEqualTo(Amount.all(new ByWeight(2)));
        assertThat(flexible.parent().onDemand().leaf().ordering()).isEqualTo(Ordering.FAIR);
    }

    @Test
    void oldMappingsComeBeforeOrAfterTheNamedQueue() {
        String mappings = TREE + "queue-mappings=u:ann:etl, g:ops:prod.%user,u:%user:%primary_group\n";

        assertThat(site.capacity(mappings).rules())
                .containsExactly(
                        "%specified+ REJECT",
                        "USER[ann] etl+ DEFAULT_QUEUE",
                        "GROUP[ops] prod.%user+ DEFAULT_QUEUE",
                        "%primary_group+ DEFAULT_QUEUE",
                        "root.default REJECT");
        assertThat(site.capacity(mappings + "queue-mappings-override.enable=true")
                        .rules())
                .startsWith("USER[ann] etl+ DEFAULT_QUEUE")
                .endsWith("%specified+ REJECT", "root.default REJECT");
    }

    @Test
    void jsonRulesMayComeFromAFile() {
        site.capacity(TREE + "mapping-rule-format=json\nmapping-rule-json-file=rules.json")
                .file("rules.json", """
                {"rules": [
                  {"type": "group", "matches": "ops", "policy": "setDefaultQueue", "value": "root.prod.etl"},
                  {"type": "application", "matches": "miner", "policy": "reject"},
                  {"type": "user", "matches": "*", "policy": "primaryGroupUser", "parentQueue": "root", "create": false},
                  {"type": "user", "matches": "ann", "policy": "custom", "customPlacement": "etl", "fallbackResult": "reject"},
                  {"type": "user", "matches": "*", "policy": "defaultQueue"}]}""");

        assertThat(site.rules())
                .containsSequence(
                        "GROUP[ops] SET_DEFAULT root.prod.etl",
                        "APPLICATION[miner] REJECT",
                        "root.%primary_group.%user NEXT_RULE",
                        "USER[ann] etl+ REJECT",
                        "%default REJECT");
    }

    @Test
    void keysAndVariablesMayStandInTheSitesFile() {
        site.capacity(TREE + "root.default.maximum-capacity=${cap}").yarnSite("""
                cap=40
                yarn.scheduler.capacity.root.default.capacity=1
                yarn.scheduler.capacity.resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator
                yarn.resourcemanager.scheduler.monitor.enable=true
                yarn.resourcemanager.monitor.capacity.preemption.observe_only=true""");

        assertThat(site.queue("root.default").share("").maximum().value()).isEqualTo(Amount.all(new OfParent(0.4)));
        assertThat(site.queue("root").ordering()).isEqualTo(Ordering.DRF);
        assertThat(site.plan().tuning().preemption().mode()).isEqualTo(Tuning.Preempting.Mode.OBSERVE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            root.default.capacity=20 | 1 | children of root add up to 90 (default 20, prod 70)
            root.default.capacity=30% | 6 | no unit or % sign
            root.default.capacity=3w | 1 | mix percentages, weights or absolute
            root.default.capacity=120 | 6 | from 0 to 100
            root.prod.maximum-capacity=[memory=1];root.prod.etl.maximum-capacity=[memory=2] | 7 | maximum of 1 MB
            root.prod.etl.accessible-node-labels.gpu.capacity=100 | 1 | for label gpu add up to 0
            root.prod.etl.capacity=[memory=1024] | 4 | need an absolute parent
            root.prod.etl.capacity=0 | 4 | add up to 0
            root.prod.ordering-policy=fair | 6 | root.prod is a parent
            root.default.state=PAUSED | 6 | RUNNING, STOPPED
            root.state=STOPPED;root.prod.state=RUNNING | 7 | below a stopped one
            root.default.accessible-node-labels.gpu.capacity=50 | 1 | for label gpu add up to 50
            root.prod.accessible-node-labels=a;root.prod.etl.accessible-node-labels=b | 7 | parent queue cannot use b
            root.default.accessible-node-labels=a;root.default.default-node-label-expression=b | 7 | cannot use this label
            root.maximum-application-lifetime=5;root.default.default-application-lifetime=6 | 7 | maximum lifetime of 5 s
            root.default.user-settings.ann.weight=2 | 6 | minimum-user-limit-percent
            resource-calculator=DominantResourceCalculater | 6 | Did you mean DominantResourceCalculator?
            queue-mappings=u:ann | 6 | u:USER:QUEUE
            queue-mappings=u:ann:prod | 6 | root.prod is a parent
            queue-mappings=u:ann:root.defalt | 6 | Did you mean root.default?
            queue-mappings=u:%user:%usr | 6 | Did you mean %user?
            mapping-rule-format=json;mapping-rule-json={"rules": [} | 7 | malformed JSON
            mapping-rule-format=json;mapping-rule-json={"rules": [{"type": "user", "matches": "a"}]} | 7 | has no "policy"
            mapping-rule-format=json;mapping-rule-json-file=gone.json | 7 | no such file
            """)
    void isRefused(String lines, int line, String because) {
        assertThat(site.capacity(TREE + lines.replace(';', '\n')).errors())
                .singleElement()
                .asString()
                .startsWith(line + ": ")
                .contains(because);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            root.default.maximum-capcity=50 | Did you mean root.default.maximum-capacity?
            root.etl.user-limit-factor=2 | Did you mean root.prod.etl?
            root.prod.user-limit-factor=2 | only to leaves
            maximum-am-resource-precent=1 | Did you mean maximum-am-resource-percent?
            root.default.maximum-capacity=120 | counts as 100
            maximum-am-resource-percent=50 | counts as 1
            root.default.acl_application_max_priority=[user=ann max_priority=5] | acl_application_max_priority is ignored
            root.default.leaf-queue-template.capacity=5 | no queue is made from this template
            root.default.maximum-allocation-mb=99999 | largest container, 8 GB
            root.default.disable_preemption=yes | neither true nor false
            """)
    void isAcceptedWithAWarning(String line, String warning) {
        assertThat(site.capacity(TREE + line).warnings())
                .singleElement()
                .asString()
                .startsWith("6: ")
                .contains(warning);
    }
}
