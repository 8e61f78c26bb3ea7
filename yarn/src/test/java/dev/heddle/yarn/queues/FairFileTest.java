package dev.heddle.yarn.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.scheduler.queue.Access;
import dev.heddle.scheduler.queue.Amount;
import dev.heddle.scheduler.queue.Amount.Absolute;
import dev.heddle.scheduler.queue.Amount.OfCluster;
import dev.heddle.scheduler.queue.Governed;
import dev.heddle.scheduler.queue.Ordering;
import dev.heddle.scheduler.queue.Preemption;
import dev.heddle.scheduler.queue.QueuePlan;
import dev.heddle.scheduler.queue.QueueSpec;
import dev.heddle.scheduler.queue.Share;
import dev.heddle.scheduler.queue.Tuning;
import dev.heddle.scheduler.resource.Resources;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FairFileTest {
    private Site site;

    @BeforeEach
    void folder(@TempDir Path dir) {
        site = new Site(dir);
    }

    private Amount maximum(String text) {
        return site.fair("<queue name='a'><maxResources>" + text + "</maxResources></queue>")
                .queue("root.a")
                .share("")
                .maximum()
                .value();
    }

    private static List<Amount.Part> memoryAndCores(Amount amount) {
        return List.of(amount.part(Resources.MEMORY), amount.part(Resources.CORES));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2048 mb, 2 vcores",
                "2048MB,2VCORES",
                "2 vcores 2048.5 mb",
                "\n  2048\u00A0mb, 2 vcores\n",
                "vcores=2, memory-mb = 2048",
                "memory-mb=2Gi,vcores=2"
            })
    void everySpellingOfASizeIsTheSame(String text) {
        assertThat(memoryAndCores(maximum(text))).containsExactly(new Absolute(2048), new Absolute(2000));
        assertThat(site.warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"50%", "50.0 %", "50% cpu, 50% memory", "vcores=50%, memory-mb=50%"})
    void everySpellingOfAPercentageIsTheSame(String text) {
        assertThat(memoryAndCores(maximum(text))).containsOnly(new OfCluster(0.5));
    }

    @Test
    void theOldSpellingShutsOutOtherTypesAndSaysSo() {
        site.yarnSite("yarn.resource-types=yarn.io/gpu");

        assertThat(maximum("memory-mb=1, vcores=1").part(2)).isEqualTo(new Absolute(Resources.UNLIMITED));
        assertThat(maximum("yarn.io/gpu=2").part(2)).isEqualTo(new Absolute(2000));
        assertThat(maximum("1 mb, 1 vcores").part(2)).isEqualTo(new Absolute(0));
        assertThat(site.warnings()).singleElement().asString().contains("allows no yarn.io/gpu");
    }

    @Test
    void defaultsAndInheritanceAreResolved() {
        site.fair("""
                <defaultQueueSchedulingPolicy>DRF</defaultQueueSchedulingPolicy>
                <queueMaxAppsDefault>7</queueMaxAppsDefault>
                <queueMaxAMShareDefault>-1.0f</queueMaxAMShareDefault>
                <defaultMinSharePreemptionTimeout>30</defaultMinSharePreemptionTimeout>
                <userMaxAppsDefault>2</userMaxAppsDefault>
                <user name="ann"><maxRunningApps>9</maxRunningApps></user>
                <pool name="prod">
                  <fairSharePreemptionTimeout>60</fairSharePreemptionTimeout>
                  <allowPreemptionFrom>false</allowPreemptionFrom>
                  <maxContainerAllocation>1024 mb, 1 vcores</maxContainerAllocation>
                  <spareOlderThan>600</spareOlderThan>
                  <queue name="etl">
                    <weight>2.5</weight>
                    <schedulingMode>fifo</schedulingMode>
                    <allowPreemptionFrom>true</allowPreemptionFrom>
                    <aclSubmitApps> ops,dev</aclSubmitApps>
                  </queue>
                </pool>""");
        QueueSpec etl = site.queue("root.prod.etl");

        assertThat(site.warnings()).isEmpty();
        assertThat(site.queue("root.prod").ordering()).isEqualTo(Ordering.DRF);
        assertThat(etl.ordering()).isEqualTo(Ordering.FIFO);
        assertThat(etl.isLeaf()).isTrue();
        assertThat(etl.share("").weight()).isEqualTo(2.5);
        assertThat(etl.share("").mastersFraction()).isEqualTo(new Governed<>(-1.0, "<maxAMShare> of root.prod.etl"));
        assertThat(etl.admission().maxRunning()).isEqualTo(new Governed<>(7, "<queueMaxAppsDefault>"));
        assertThat(etl.admission().largestContainer().value().part(0)).isEqualTo(new Absolute(1024));
        assertThat(etl.admission().submit().value()).isEqualTo(new Access(false, Set.of(), Set.of("ops", "dev")));
        assertThat(etl.admission().administer()).isEqualTo(Access.NOBODY);
        assertThat(site.queue("root").admission().administer()).isEqualTo(Access.EVERYONE);
        assertThat(etl.preemption())
                .isEqualTo(new Preemption(
                        Duration.ofSeconds(30),
                        Duration.ofSeconds(60),
                        0.5,
                        true,
                        false,
                        true,
                        Duration.ofMinutes(10),
                        1,
                        1));
        assertThat(site.plan().maxRunningPerUser().value()).isEqualTo(2);
        assertThat(site.plan().maxRunningByUser().get("ann").value()).isEqualTo(9);
    }

    @Test
    void aLabelHasItsOwnShareButNoWayAroundTheMaximum() {
        QueueSpec queue = site.fair("""
                <queue name="a">
                  <minResources>10%</minResources><maxResources>50%</maxResources><defaultPartition>gpu</defaultPartition>
                  <partition name="gpu"><weight>4</weight><minResources>25%</minResources></partition>
                </queue>""").queue("root.a");

        Share gpu = queue.share("gpu");
        assertThat(queue.defaultPartition()).isEqualTo("gpu");
        assertThat(gpu.weight()).isEqualTo(4);
        assertThat(gpu.guarantee()).isEqualTo(Amount.all(new OfCluster(0.25)));
        assertThat(queue.share("ssd").guarantee()).isEqualTo(Amount.NONE);
        assertThat(List.of(gpu, queue.share("ssd")))
                .allSatisfy(share -> assertThat(share.maximum().value()).isEqualTo(Amount.all(new OfCluster(0.5))));
    }

    @Test
    void maxChildResourcesBindsTheFirstLevelMadeOnDemand() {
        QueueSpec.OnDemand made = site.fair(
                        "<queue name='users' type='parent'><maxChildResources>5%</maxChildResources></queue>")
                .queue("root.users")
                .onDemand();

        assertThat(made.leaf().share("").maximum().value()).isEqualTo(Amount.all(new OfCluster(0.05)));
        assertThat(made.parent().onDemand().leaf().share("").maximum().value()).isEqualTo(Amount.UNLIMITED);
    }

    @Test
    void withNoPolicyTheSitesKeysGiveTheRules() {
        site.fair("<queue name='a'/><group name='ops'><defaultQueue>a</defaultQueue></group>");

        assertThat(site.rules())
                .containsExactly("%specified+ REJECT", "GROUP[ops] root.a NEXT_RULE", "root.%user+ REJECT");
        assertThat(site.yarnSite("yarn.scheduler.fair.allow-undeclared-pools=false")
                        .fair("")
                        .rules())
                .containsExactly("%specified NEXT_RULE", "root.%user NEXT_RULE", "root.default+ REJECT");
    }

    @Test
    void aNestedRuleMakesNoParentThatItMayNot() {
        site.fair("""
                <queue name="ops" type="parent"/><queue name="leaf"/>
                <queuePlacementPolicy>
                  <rule name="specified" create="false"/>
                  <rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>
                  <rule name="secondaryGroupExistingQueue"/>
                  <rule name="nestedUserQueue" create="false"><rule name="default" queue="ops"/></rule>
                  <rule name="reject"/>
                </queuePlacementPolicy>""");

        assertThat(site.rules())
                .containsExactly(
                        "%specified NEXT_RULE",
                        "PRIMARY_GROUP[ops] root.%primary_group.%user+ NEXT_RULE",
                        "root.%primary_group NEXT_RULE",
                        "root.%secondary_group NEXT_RULE",
                        "root.ops.%user NEXT_RULE",
                        "REJECT");
    }

    @Test
    void theSitesFairKeysTuneTheScheduler() {
        Tuning tuning = site.fair("").yarnSite("""
                yarn.scheduler.fair.preemption=true
                yarn.scheduler.fair.waitTimeBeforeKill=5000
                yarn.scheduler.fair.locality.threshold.node=0.5
                yarn.scheduler.minimum-allocation-mb=0
                yarn.scheduler.increment-allocation-mb=256
                heddle.scheduler.packing.enabled=false""").plan().tuning();

        assertThat(tuning.preemption())
                .isEqualTo(new Tuning.Preempting(Tuning.Preempting.Mode.ON, Duration.ofSeconds(5), 0.8));
        assertThat(tuning.locality().forHost().rounds()).isEqualTo(0.5);
        assertThat(tuning.sizing().minimum()).isEqualTo(Resources.ofMibAndCores(0, 1));
        assertThat(tuning.sizing().increment()).isEqualTo(Resources.ofMibAndCores(256, 1));
        assertThat(tuning.packing().enabled()).isFalse();
        assertThat(tuning.memoryOnly()).isFalse();
    }

    @Test
    void everyErrorIsReportedAtOnceWithItsLine() {
        site.fair("""
                <queue name="a.b"/>
                <queue name="c"><weight>0,5</weight>
                <schedulingPolicy>fiar</schedulingPolicy>
                <minResources>4 gb, 1 vcores</minResources></queue>""");

        assertThat(site.errors())
                .satisfiesExactly(
                        error -> assertThat(error).startsWith("1: ").contains("dot"),
                        error -> assertThat(error).startsWith("2: <weight> of root.c is \"0,5\""),
                        error -> assertThat(error).startsWith("3: ").contains("fair"),
                        error -> assertThat(error).startsWith("4: ").contains("4096 mb, 2 vcores"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <queue name='root'/><queue name='a'/> | Move it inside root
            <queue/> | has no name
            <queue name='a' type='parent'><maxAMShare>1</maxAMShare></queue> | a parent queue has no masters
            <queue name='a'><aclSubmitApps/></queue> | one space for nobody
            <queue name='a'><maxResources>-1 mb, 1 vcores</maxResources></queue> | negative
            <queue name='a'><maxResources>vcore=1</maxResources></queue> | Did you mean vcores?
            <queue name='a'><weight>NaN</weight></queue> | finite
            <defaultQueueSchedulingPolicy>fifo</defaultQueueSchedulingPolicy> | cannot be the default
            <user name='u'><defaultQueue>gone</defaultQueue></user> | there is no queue root.gone
            <queuePlacementPolicy><rule name='specified'/></queuePlacementPolicy> | past the last rule
            <queuePlacementPolicy><rule name='user'/><rule name='default'/></queuePlacementPolicy> | never be reached
            <queuePlacementPolicy><rule name='defualt'/></queuePlacementPolicy> | Did you mean default?
            <queuePlacementPolicy><rule name='nestedUserQueue'/></queuePlacementPolicy> | needs a rule inside
            """)
    void isRefused(String body, String because) {
        assertThat(site.fair(body).errors()).singleElement().asString().contains(because);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <maxResource>1%</maxResource> | Did you mean <maxResources>?
            <queueMaxAppsDefault>1</queueMaxAppsDefault> | directly inside <allocations>
            <reservation/> | no reservation system
            <maxResources>10,000 mb, 2 vcores</maxResources> | only "000 mb, 2 vcores" is read
            <minResources>2 mb, 1 vcores</minResources><maxResources>1 mb, 1 vcores</maxResources> | raised to match
            <weight>1</weight><weight>2</weight> | sets it again
            <maxAMShare>50</maxAMShare> | counts as 1
            <aclSubmitApps>ann, bob</aclSubmitApps> | read as groups: "bob"
            <schedulingPolicy>drf</schedulingPolicy> | stock YARN would drop the queue
            <schedulingPolicy>com.example.Policy</schedulingPolicy> | does not load policy classes
            """)
    void isAcceptedWithAWarning(String setting, String warning) {
        assertThat(site.fair("<queue name='a'>" + setting + "</queue>").warnings())
                .singleElement()
                .asString()
                .contains(warning);
    }

    @Test
    void depthAndCountAreLimited() {
        int levels = QueuePlan.MAX_DEPTH - 1;
        assertThat(site.fair("<queue name='q'>".repeat(levels) + "</queue>".repeat(levels))
                        .errors())
                .isEmpty();
        assertThat(site.fair("<queue name='q'>".repeat(levels + 1) + "</queue>".repeat(levels + 1))
                        .errors())
                .singleElement()
                .asString()
                .contains("limit of 32 levels");
        assertThat(site.fair("<a>".repeat(100_000)).errors())
                .singleElement()
                .asString()
                .contains("levels of nesting");

        String queues = IntStream.range(0, QueuePlan.MAX_QUEUES)
                .mapToObj("<queue name='q%d'/>"::formatted)
                .collect(Collectors.joining());
        assertThat(site.fair(queues).errors()).singleElement().asString().contains("limit of 50000 queues");
    }
}
