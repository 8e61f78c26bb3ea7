package dev.heddle.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MasterOrdersTest {
    @ParameterizedTest
    @CsvSource({
        "yarn.resourcemanager.hostname, manager, 1000",
        "yarn.resourcemanager.connect.retry-interval.ms, 5000, 5000",
        "yarn.client.failover-max-attempts, 15, 30000"
    })
    void theMasterLooksForALostManagerEachSecondUnlessTheSiteHasChosen(String key, String value, String millis) {
        YarnConfiguration site = new YarnConfiguration();
        site.set(key, value);

        assertThat(MasterOrders.wayToManager(site))
                .containsEntry("yarn.resourcemanager.connect.retry-interval.ms", millis);
    }
}
