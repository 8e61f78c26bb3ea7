package dev.heddle.acceptance;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.KerberosName;
import org.apache.hadoop.security.authentication.util.KerberosUtil;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/** A real KDC on loopback, inside the test's JVM. Until it is closed, that JVM's Hadoop libraries use Kerberos too. */
final class Kdc implements AutoCloseable {
    static final String REALM = "EXAMPLE.COM";

    /** People. Only {@code admin} is an administrator. */
    static final List<String> USERS = List.of("alice", "bob", "carol", "admin");

    private static final List<String> SERVICES = List.of("rm", "nm", "hdfs", "HTTP");

    private final Path folder;
    private final MiniKdc server;
    private final Map<String, Path> caches = new HashMap<>();
    private boolean stopped;

    Kdc(Path parent) throws Exception {
        this(parent, Map.of());
    }

    /** Each setting is one of {@link MiniKdc}'s. */
    Kdc(Path parent, Map<String, String> overrides) throws Exception {
        folder = Files.createDirectories(parent.resolve("kdc"));
        Properties settings = MiniKdc.createConf();
        settings.setProperty(
                MiniKdc.KDC_BIND_ADDRESS, InetAddress.getLoopbackAddress().getHostAddress());
        settings.setProperty(MiniKdc.KDC_PORT, String.valueOf(TestCluster.freePort()));
        settings.putAll(overrides);
        server = new MiniKdc(settings, folder.toFile());
        server.start();
        Files.writeString(krb5Conf(), """
                [libdefaults]
                default_realm = %1$s
                udp_preference_limit = 1
                dns_lookup_kdc = false
                dns_lookup_realm = false
                kdc_tcp_port = %3$d
                [realms]
                %1$s = {
                  kdc = %2$s:%3$d
                }
                """.formatted(REALM, server.getHost(), server.getPort()));
        for (String user : USERS) {
            create(user, user);
        }
        for (String service : SERVICES) {
            create(service, service + "/localhost");
        }
        System.setProperty(MiniKdc.JAVA_SECURITY_KRB5_CONF, krb5Conf().toString());
        rereadKrb5Conf();
        KerberosName.resetDefaultRealm();
        Configuration hadoop = new Configuration();
        keys().forEach(hadoop::set);
        UserGroupInformation.reset();
        configure(hadoop);
    }

    /** Adds a principal, whose keys go to the {@link #keytab} of that name. */
    void create(String name, String principal) throws Exception {
        server.createPrincipal(keytab(name).toFile(), principal);
        Files.setPosixFilePermissions(keytab(name), PosixFilePermissions.fromString("rw-------"));
    }

    /** Java keeps the first krb5.conf that it read, until a login asks otherwise. */
    private void rereadKrb5Conf() throws LoginException {
        Map<String, String> options = Map.of(
                "refreshKrb5Config", "true",
                "isInitiator", "false",
                "storeKey", "true",
                "useKeyTab", "true",
                "keyTab", keytab("admin").toString(),
                "principal", principal("admin"));
        new LoginContext("test", null, null, new javax.security.auth.login.Configuration() {
                    @Override
                    public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                        return new AppConfigurationEntry[] {
                            new AppConfigurationEntry(
                                    KerberosUtil.getKrb5LoginModuleName(), LoginModuleControlFlag.REQUIRED, options)
                        };
                    }
                })
                .login();
    }

    Path krb5Conf() {
        return folder.resolve("krb5.conf");
    }

    /** Of a user, or of {@code rm}, {@code nm}, {@code hdfs} or {@code HTTP}. */
    Path keytab(String name) {
        return folder.resolve(name + ".keytab");
    }

    static String principal(String name) {
        return name + (SERVICES.contains(name) ? "/localhost@" : "@") + REALM;
    }

    /** What makes a cluster and its HDFS use this KDC, with privacy on every connection and access lists on. */
    Map<String, String> keys() {
        Map<String, String> keys = new HashMap<>();
        keys.put("hadoop.security.authentication", "kerberos");
        keys.put("hadoop.security.authorization", "true");
        keys.put("hadoop.rpc.protection", "privacy");
        keys.put(
                "hadoop.user.group.static.mapping.overrides",
                "alice=staff;bob=staff;carol=guests;admin=admins;rm=hadoop;nm=hadoop;hdfs=hadoop");
        keys.put("hadoop.http.authentication.type", "kerberos");
        keys.put("hadoop.http.authentication.kerberos.principal", principal("HTTP"));
        keys.put("hadoop.http.authentication.kerberos.keytab", keytab("HTTP").toString());
        keys.put("hadoop.proxyuser.rm.hosts", "*");
        keys.put("hadoop.proxyuser.rm.groups", "*");
        keys.put("yarn.acl.enable", "true");
        keys.put("yarn.admin.acl", "admin");
        keys.put("yarn.resourcemanager.principal", "rm/_HOST@" + REALM);
        keys.put("yarn.resourcemanager.keytab", keytab("rm").toString());
        // A node's _HOST is the machine's name, whatever address it has.
        keys.put("yarn.nodemanager.principal", principal("nm"));
        keys.put("yarn.nodemanager.keytab", keytab("nm").toString());
        keys.put("yarn.nodemanager.admin-env", "JAVA_TOOL_OPTIONS=" + javaOption());
        for (String daemon : List.of("namenode", "datanode")) {
            keys.put("dfs." + daemon + ".kerberos.principal", principal("hdfs"));
            keys.put("dfs." + daemon + ".keytab.file", keytab("hdfs").toString());
        }
        keys.put("dfs.web.authentication.kerberos.principal", principal("HTTP"));
        keys.put("dfs.block.access.token.enable", "true");
        return keys;
    }

    private String javaOption() {
        return "-D" + MiniKdc.JAVA_SECURITY_KRB5_CONF + "=" + krb5Conf();
    }

    /** For a process that finds the KDC, and has no ticket. */
    Map<String, Object> environment() {
        return Map.of("JAVA_TOOL_OPTIONS", javaOption(), "KRB5CCNAME", folder.resolve("no-ticket"));
    }

    /** For a process of someone who has run {@code kinit}. */
    Map<String, Object> environment(String user) {
        return Map.of("JAVA_TOOL_OPTIONS", javaOption(), "KRB5CCNAME", caches.computeIfAbsent(user, this::kinit));
    }

    private Path kinit(String user) {
        Path cache = folder.resolve(user + ".cache");
        try {
            KrbClient client = new KrbClient(folder.toFile());
            client.setKdcHost(server.getHost());
            client.setAllowUdp(false);
            client.init();
            client.storeTicket(client.requestTgt(principal(user), keytab(user).toFile()), cache.toFile());
        } catch (KrbException e) {
            throw new IllegalStateException(e);
        }
        return cache;
    }

    /** For calls that the test makes itself, within {@code doAs}. */
    UserGroupInformation logIn(String name) throws IOException {
        return UserGroupInformation.loginUserFromKeytabAndReturnUGI(
                principal(name), keytab(name).toString());
    }

    /** As when the KDC's machine goes down. */
    void stop() {
        if (!stopped) {
            stopped = true;
            server.stop();
        }
    }

    @Override
    public void close() {
        stop();
        System.clearProperty(MiniKdc.JAVA_SECURITY_KRB5_CONF);
        UserGroupInformation.reset();
        configure(new Configuration());
    }

    private static void configure(Configuration hadoop) {
        UserGroupInformation.setConfiguration(hadoop);
        SecurityUtil.setConfiguration(hadoop);
    }
}
