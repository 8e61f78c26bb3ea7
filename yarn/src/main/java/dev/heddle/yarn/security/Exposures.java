package dev.heddle.yarn.security;

import dev.heddle.yarn.config.ConfigException;
import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;

/** Finds the combinations of settings that work, but leave open what the site has set out to close. It opens no socket. */
public final class Exposures {
    private static final String AUTHENTICATION = "hadoop.security.authentication";
    private static final String LISTS = "yarn.acl.enable";
    private static final String PROXY_USERS = "hadoop.proxyuser.";
    private static final List<String> SECRET_FILES = List.of(
            "yarn.resourcemanager.keytab",
            "yarn.nodemanager.keytab",
            "hadoop.http.authentication.kerberos.keytab",
            "heddle.http.trusted-proxy.secret-file");

    private final Settings site;
    private final List<Problem> warnings = new ArrayList<>();

    private Exposures(Settings site) {
        this.site = site;
    }

    /** Warnings only. It marks keys as honoured, so call it after looking for those that are ignored. */
    public static List<Problem> in(Settings site) {
        Exposures exposures = new Exposures(site);
        try {
            exposures.ofRights();
            exposures.ofKerberos();
            exposures.ofTheWeb();
            exposures.ofFiles();
        } catch (ConfigException malformed) {
            // The daemons' own readers report it, and the rest can wait until it is mended.
        }
        return exposures.warnings;
    }

    private void ofRights() {
        warnIf(
                is(LISTS, "true") && is("yarn.admin.acl", "*"),
                LISTS,
                "everybody is an administrator, so no access list keeps anybody out. Name the administrators in yarn.admin.acl.");
        for (String key : site.keysUnder(PROXY_USERS)) {
            String stem = key.replaceFirst("hosts$", "");
            warnIf(
                    isKerberos()
                            && key.endsWith(".hosts")
                            && is(key, "*")
                            && (is(stem + "groups", "*") || is(stem + "users", "*")),
                    key,
                    "this user may act as anybody, administrators included, from anywhere. Name its hosts, or its groups.");
        }
    }

    private void ofKerberos() {
        if (!isKerberos()) {
            return;
        }
        warnIf(
                !is(LISTS, "true"),
                AUTHENTICATION,
                "access lists are off, so every user may read and kill every job. Set " + LISTS + " to true.");
        warnIf(
                !is("hadoop.rpc.protection", "privacy"),
                AUTHENTICATION,
                "tokens and their keys can cross the network unencrypted. Set hadoop.rpc.protection to privacy.");
        warnIf(
                !text("yarn.nodemanager.container-executor.class").endsWith("LinuxContainerExecutor"),
                AUTHENTICATION,
                "containers run as the agent's user, and can read its keytab and every job's tokens. Set yarn.nodemanager.container-executor.class to Hadoop's LinuxContainerExecutor.");
        warnIf(
                !signsIn() && !is("hadoop.http.authentication.simple.anonymous.allowed", "false"),
                AUTHENTICATION,
                "the web ports can still be read without signing in. Set " + WebSignIn.TYPE + " to kerberos.");
        warnIf(
                is("yarn.resourcemanager.ha.enabled", "true")
                        && (text("hadoop.zk.acl").isEmpty()
                                || text("hadoop.zk.acl").contains("world:anyone")),
                AUTHENTICATION,
                "anybody who can reach ZooKeeper can read the keys and tokens that are stored there. Set hadoop.zk.acl.");
    }

    private void ofTheWeb() {
        warnIf(
                is(WebSignIn.TRUST_USER_NAME, "true"),
                WebSignIn.TRUST_USER_NAME,
                "anybody who can reach a web port can run any command on the cluster, as any user. Give scripts access tokens instead, and remove this key.");
        warnIf(
                is(Tls.POLICY, "HTTP_AND_HTTPS"),
                Tls.POLICY,
                "as in YARN, this serves plain HTTP alone. Write HTTPS_ONLY.");
        warnIf(
                signsIn() && !is(Tls.POLICY, "HTTPS_ONLY"),
                is(WebSignIn.TYPE, "kerberos") ? WebSignIn.TYPE : TrustedProxy.ADDRESSES,
                "cookies, tokens, logs and shells cross the network unencrypted. Set " + Tls.POLICY
                        + " to HTTPS_ONLY.");
        warnIf(
                is(WebSignIn.TYPE, "kerberos") && !isKerberos(),
                WebSignIn.TYPE,
                "the RPC ports still believe any name. Set " + AUTHENTICATION + " to kerberos.");
        warnIf(
                !text(TrustedProxy.ADDRESSES).isEmpty()
                        && text("heddle.http.trusted-proxy.secret-file").isEmpty(),
                TrustedProxy.ADDRESSES,
                "any program at these addresses can pass for any user. Set heddle.http.trusted-proxy.secret-file, and have the proxy send the secret.");
    }

    private void ofFiles() {
        SECRET_FILES.forEach(key -> warnIf(
                site.isSet(key) && isPublic(text(key)),
                key,
                "every user of this machine can read this file. Run chmod o-rwx on it."));
    }

    private static boolean isPublic(String file) {
        try {
            return Files.isRegularFile(Path.of(file))
                    && Files.getPosixFilePermissions(Path.of(file)).contains(PosixFilePermission.OTHERS_READ);
        } catch (IOException notHere) {
            return false;
        }
    }

    private boolean isKerberos() {
        return is(AUTHENTICATION, "kerberos");
    }

    private boolean signsIn() {
        return is(WebSignIn.TYPE, "kerberos") || !text(TrustedProxy.ADDRESSES).isEmpty();
    }

    private boolean is(String key, String value) {
        return text(key).equalsIgnoreCase(value);
    }

    private String text(String key) {
        return site.text(key, "").value();
    }

    private void warnIf(boolean isExposed, String key, String message) {
        if (isExposed) {
            Setting<String> setting = site.text(key, "");
            warnings.add(Problem.warning(setting.location(), setting.keyAndValue() + ": " + message));
        }
    }
}
