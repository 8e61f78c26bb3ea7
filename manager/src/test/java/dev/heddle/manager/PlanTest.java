package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ApiException;
import dev.heddle.api.Plan;
import dev.heddle.api.QueueDraft;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanTest {
    @TempDir
    Path folder;

    private Site site;

    @AfterEach
    void stop() {
        site.close();
    }

    private Plan plan(String elements) {
        return site.operations()
                .plan(new QueueDraft(
                        QueueDraft.Kind.FAIR,
                        "/elsewhere/new.xml",
                        "<allocations>" + elements + "</allocations>",
                        Map.of()));
    }

    @Test
    void onlyWhatWouldDifferIsListedAndNothingChanges() throws Exception {
        String capped = "<queue name='a'><maxResources>2048mb,8vcores</maxResources></queue>";
        site = new Site(folder).queues(capped).start();
        new FakeNode("127.0.0.2").register(site);
        FakeMaster master = new FakeMaster(site, site.submit("a")).register();
        assertThat(master.ask(3, 1024).getAllocatedContainers()).hasSize(2);

        assertThat(plan(capped)).isEqualTo(new Plan(List.of(), List.of(), List.of(), true));
        Plan plan = plan("<queue name='a'/><queue name='b'/>");

        assertThat(plan.queues())
                .filteredOn(queue -> queue.before() == null)
                .extracting(Plan.Queue::path)
                .containsExactly("root.b");
        assertThat(plan.applications()).singleElement().satisfies(application -> {
            assertThat(application.before().reason().code()).isEqualTo("queue-maximum");
            assertThat(application.after()).isEqualTo(new Plan.Fate(1, 0, 0, false, null));
        });
        assertThat(master.poll().getAllocatedContainers()).isEmpty();
        assertThat(site.leaves()).doesNotContain("root.b");
    }

    @Test
    void aFileThatWouldBeRefusedIsRefusedInTheSameWords() throws Exception {
        site = new Site(folder).queues("<queue name='a'/>").start();
        site.submit("a");
        assertThatThrownBy(() -> plan("<queue name='a'><weight>heavy</weight></queue>"))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("/elsewhere/new.xml:1");
        assertThatThrownBy(() -> plan("<queue name='a'><queue name='b'/></queue>"))
                .isInstanceOf(ApiException.class)
                .hasMessageContaining("root.a has 1 application(s)");
    }
}
