package dev.heddle.bench.wire;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.minikdc.MiniKdc;

/** A KDC on loopback inside this process, with the manager's principal and the swarm's. */
final class Realm implements AutoCloseable {
    private final Path folder = Files.createTempDirectory("heddle-kdc");
    private final Path keytab = folder.resolve("keytab");
    private final MiniKdc kdc;

    Realm() throws Exception {
        Properties settings = MiniKdc.createConf();
        settings.setProperty(
                MiniKdc.KDC_BIND_ADDRESS, InetAddress.getLoopbackAddress().getHostAddress());
        kdc = new MiniKdc(settings, folder.toFile());
        kdc.start();
        kdc.createPrincipal(keytab.toFile(), "rm/localhost", "nm/localhost");
        Files.setPosixFilePermissions(keytab, PosixFilePermissions.fromString("rw-------"));
    }

    String javaOption() {
        return "-D" + MiniKdc.JAVA_SECURITY_KRB5_CONF + "=" + kdc.getKrb5conf();
    }

    Map<String, String> settings(String protection) {
        return Map.of(
                "hadoop.security.authentication",
                "kerberos",
                "hadoop.rpc.protection",
                protection,
                "hadoop.proxyuser.nm.hosts",
                "*",
                "hadoop.proxyuser.nm.users",
                "*",
                "yarn.resourcemanager.principal",
                "rm/localhost@" + kdc.getRealm(),
                "yarn.resourcemanager.keytab",
                keytab.toString(),
                "yarn.nodemanager.principal",
                "nm/localhost@" + kdc.getRealm(),
                "yarn.nodemanager.keytab",
                keytab.toString());
    }

    @Override
    public void close() throws IOException {
        kdc.stop();
        FileUtils.deleteDirectory(folder.toFile());
    }
}
