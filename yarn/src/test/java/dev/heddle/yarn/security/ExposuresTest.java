package dev.heddle.yarn.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.yarn.config.Problem;
import dev.heddle.yarn.config.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExposuresTest {
    private static final Map<String, String> SAFE = Map.of(
            "hadoop.security.authentication", "kerberos",
            "hadoop.rpc.protection", "privacy",
            "hadoop.http.authentication.type", "kerberos",
            "hadoop.proxyuser.hive.groups", "*",
            "hadoop.proxyuser.hive.hosts", "10.0.0.1",
            "yarn.http.policy", "HTTPS_ONLY",
            "yarn.acl.enable", "true",
            "yarn.admin.acl", " admins",
            "yarn.nodemanager.container-executor.class",
                    "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor");

    @TempDir
    Path folder;

    private List<String> warnings(Map<String, String> base, Map<String, String> changes) throws IOException {
        Configuration values = new Configuration(false);
        base.forEach(values::set);
        changes.forEach(values::set);
        try (OutputStream out = Files.newOutputStream(folder.resolve("yarn-site.xml"))) {
            values.writeXml(out);
        }
        return Exposures.in(Settings.load(folder)).stream()
                .map(Problem::message)
                .toList();
    }

    @Test
    void neitherAClosedSiteNorOneThatAsksForNothingIsWarned() throws IOException {
        assertThat(warnings(SAFE, Map.of())).isEmpty();
        assertThat(warnings(Map.of(), Map.of())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            yarn.acl.enable                           | false          | access lists are off
            yarn.admin.acl                            | *              | everybody is an administrator
            hadoop.rpc.protection                     | authentication | hadoop.rpc.protection to privacy
            hadoop.proxyuser.hive.hosts               | *              | may act as anybody
            hadoop.http.authentication.type           | simple         | without signing in
            hadoop.security.authentication            | simple         | believe any name
            yarn.http.policy                          | HTTP_ONLY      | unencrypted
            yarn.nodemanager.container-executor.class | ''             | can read its keytab
            yarn.resourcemanager.ha.enabled           | true           | hadoop.zk.acl
            heddle.http.trust-user-name               | TRUE           | run any command
            heddle.http.trusted-proxy.addresses       | 10.0.0.2       | pass for any user
            """)
    void eachGapIsNamed(String key, String value, String warning) throws IOException {
        assertThat(warnings(SAFE, Map.of(key, value)))
                .singleElement()
                .asString()
                .contains(warning);
    }

    @Test
    void aKeytabThatEverybodyCanReadIsNamed() throws IOException {
        Path keytab = Files.createFile(folder.resolve("rm.keytab"));
        Map<String, String> named = Map.of("yarn.resourcemanager.keytab", keytab.toString());

        Files.setPosixFilePermissions(keytab, PosixFilePermissions.fromString("rw-r--r--"));
        assertThat(warnings(SAFE, named)).singleElement().asString().contains("chmod");
        Files.setPosixFilePermissions(keytab, PosixFilePermissions.fromString("rw-r-----"));
        assertThat(warnings(SAFE, named)).isEmpty();
    }
}
