package dev.heddle.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.kerby.kerberos.kerb.KrbErrorCode;
import org.apache.kerby.kerberos.kerb.type.KerberosTime;
import org.apache.kerby.kerberos.kerb.type.base.KrbError;
import org.apache.kerby.kerberos.kerb.type.base.PrincipalName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A daemon that cannot log in says why, and stops. Both daemons log in by the same code, so most cases try one. */
class LoginIT {
    private static final String PRINCIPAL = "yarn.nodemanager.principal";
    private static final String KEYTAB = "yarn.nodemanager.keytab";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    static TestCluster cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = TestCluster.kerberised(folder, Map.of());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void noPrincipal() throws Exception {
        assertThat(refusal(Map.of(PRINCIPAL, " "))).contains("will not run open", "Set " + PRINCIPAL);
    }

    @Test
    void aPrincipalThatTheKeytabLacks() throws Exception {
        assertThat(refusal(Map.of(PRINCIPAL, "yarn/localhost")))
                .contains(PRINCIPAL, "no key for yarn/localhost@EXAMPLE.COM, only for nm/localhost@EXAMPLE.COM");
    }

    @Test
    void aKeytabThatIsMissingOrIsNone() throws Exception {
        assertThat(refusal(Map.of(KEYTAB, folder + "/absent"))).contains(KEYTAB, "no such file");
        assertThat(refusal(Map.of(KEYTAB, cluster.kdc().krb5Conf().toString()))).contains(KEYTAB, "not a keytab");
    }

    @Test
    void aPrincipalThatTheKdcLacks() throws Exception {
        assertThat(refusal(Map.of(KEYTAB, renamed("xx"), PRINCIPAL, "xx/localhost")))
                .contains("the KDC does not know it");
    }

    @Test
    void aWrongKey() throws Exception {
        assertThat(refusal(Map.of(KEYTAB, renamed("rm"), PRINCIPAL, "rm/localhost")))
                .contains("the KDC has another key for it", "Export its keys");
    }

    @Test
    void aKdcThatIsDown() throws Exception {
        assertThat(refusalUnder(withKdcAt(TestCluster.freePort()))).contains("the KDC cannot be reached", "krb5.conf");
    }

    /** No clock can be moved here, so a stand-in gives the error that RFC 4120 prescribes for a KDC whose clock differs. */
    @Test
    void clocksThatDiffer() throws Exception {
        KrbError error = new KrbError();
        error.setStime(KerberosTime.now());
        error.setSusec(0);
        error.setErrorCode(KrbErrorCode.KRB_AP_ERR_SKEW);
        error.setRealm(Kdc.REALM);
        error.setSname(new PrincipalName("krbtgt/" + Kdc.REALM));
        byte[] reply = error.encode();

        try (ServerSocket kdc = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            FutureTask<Void> answer = new FutureTask<>(() -> {
                try (Socket caller = kdc.accept()) {
                    DataInputStream request = new DataInputStream(caller.getInputStream());
                    request.skipNBytes(request.readInt());
                    new DataOutputStream(caller.getOutputStream()).writeInt(reply.length);
                    caller.getOutputStream().write(reply);
                    return null;
                }
            });
            new Thread(answer).start();

            assertThat(refusalUnder(withKdcAt(kdc.getLocalPort()))).contains("too far apart", "Synchronise them");
        }
    }

    @Test
    void aMachineWithNoRealm() throws Exception {
        assertThat(refusalUnder("[libdefaults]\ndns_lookup_kdc = false\ndns_lookup_realm = false\n"))
                .contains("default_realm in krb5.conf");
    }

    private static String refusal(Map<String, String> overrides) throws Exception {
        return cluster.daemon("agent", overrides).refuses(1);
    }

    private static String withKdcAt(int port) throws Exception {
        return Files.readString(cluster.kdc().krb5Conf()).replaceFirst("(kdc = [\\d.]+):\\d+", "$1:" + port);
    }

    private static String refusalUnder(String krb5Conf) throws Exception {
        Path file = Files.writeString(Files.createTempFile(folder, "krb5", ".conf"), krb5Conf);
        Map<String, String> environment = Map.of("HEDDLE_OPTS", "-Djava.security.krb5.conf=" + file);
        try (Program agent = Program.heddle(folder, environment, "agent", "--conf", cluster.conf())) {
            return agent.refuses(1);
        }
    }

    /** The node's keys, under another name of two letters. */
    private static String renamed(String name) throws Exception {
        String keys = Files.readString(cluster.kdc().keytab("nm"), ISO_8859_1);
        return Files.writeString(folder.resolve(name + ".keytab"), keys.replace("\0\2nm", "\0\2" + name), ISO_8859_1)
                .toString();
    }
}
