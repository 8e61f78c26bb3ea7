package dev.heddle.yarn.security;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CookiesTest {
    private static final Cookies.Session ANA = new Cookies.Session("an&a é", "ana/x@EXAMPLE.COM", "kerberos");

    private final Cookies cookies = new Cookies("hadoop.auth", ofHours(1), true);

    private static String sent(String setCookie) {
        return setCookie.replaceFirst(";.*", "");
    }

    @Test
    void aCookieIsGoodOnlyHereAndFromItsOwnAddress() {
        String cookie = sent(cookies.start(ANA, "192.0.2.1"));

        assertThat(cookies.read("hadoop.auth=another; " + cookie, "192.0.2.1")).hasValue(ANA);
        assertThat(cookies.read(cookie, "192.0.2.2")).isEmpty();
        assertThat(cookies.read(cookie.replace("&e=", "&e=9"), "192.0.2.1")).isEmpty();
        assertThat(new Cookies("hadoop.auth", ofHours(1), true).read(cookie, "192.0.2.1"))
                .isEmpty();
    }

    @Test
    void anExpiredCookieIsNone() {
        Cookies brief = new Cookies("hadoop.auth", Duration.ZERO, false);

        assertThat(brief.read(sent(brief.start(ANA, "192.0.2.1")), "192.0.2.1")).isEmpty();
    }

    @Test
    void underTlsNoScriptAndNoPlainConnectionGetsIt() {
        assertThat(cookies.start(ANA, "192.0.2.1")).endsWith("; HttpOnly; SameSite=Lax; Secure");
    }
}
