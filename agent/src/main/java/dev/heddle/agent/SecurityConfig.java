package dev.heddle.agent;

import dev.heddle.yarn.config.Settings;
import dev.heddle.yarn.security.Login;
import dev.heddle.yarn.security.Tls;
import dev.heddle.yarn.security.WebSignIn;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Who the agent is, and whom it answers.
 *
 * @param policy {@code hadoop-policy.xml}, if the site has switched it on
 * @param administrators an access list; present while applications' access lists count
 * @param tokenGrace how long the manager keeps an ended application's tokens when no node asks for them
 */
public record SecurityConfig(
        Login.Config login,
        Optional<Configuration> policy,
        Optional<Tls.Server> tls,
        WebSignIn.Config signIn,
        Optional<String> administrators,
        Duration tokenGrace) {
    static SecurityConfig read(Settings site) {
        String administrators =
                site.verbatim(YarnConfiguration.YARN_ADMIN_ACL, "*").value();
        return new SecurityConfig(
                Login.Config.read(site, YarnConfiguration.NM_PREFIX),
                site.flag("hadoop.security.authorization", false).value()
                        ? Optional.of(site.under("hadoop-policy.xml").hadoop())
                        : Optional.empty(),
                Tls.server(site),
                WebSignIn.Config.read(site, YarnConfiguration.NM_PREFIX),
                site.flag(YarnConfiguration.YARN_ACL_ENABLE, false).value()
                        ? Optional.of(administrators)
                        : Optional.empty(),
                site.millis(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, 600_000).value());
    }
}
