package dev.heddle.fleet.trust;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.fleet.config.Target;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FleetKeyTest {
    /** Running machines hold tickets that an earlier Heddle made. The value is from Python's {@code hmac}. */
    @Test
    void aTicketsSecretIsTheHmacSha256OfItsTarget() {
        Ticket ticket = new FleetKey("private", "public").ticket(Target.parse("eu/prod/web/main"), Map.of());

        assertThat(ticket.secret()).isEqualTo("c5a12da53732ee359a373c86f21a78cf201294a183d3ef210623f69549c0026c");
    }
}
