package dev.heddle.yarn.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    @TempDir
    Path dir;

    /** A file with the first property on line 2. */
    static String xml(String... properties) {
        StringBuilder xml = new StringBuilder("<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\n");
        for (String property : properties) {
            String[] pair = property.split("=", 2);
            xml.append(
                            property.startsWith("<")
                                    ? property
                                    : "<property><name>%s</name><value>%s</value></property>"
                                            .formatted(pair[0], pair[1]))
                    .append('\n');
        }
        return xml + "</configuration>\n";
    }

    private Settings yarnSite(String... properties) throws IOException {
        Files.writeString(dir.resolve("yarn-site.xml"), xml(properties));
        return Settings.load(dir);
    }

    @Test
    void hadoopsDefaultsComeBetweenTheSiteAndTheCaller() throws IOException {
        Settings site = yarnSite("yarn.resourcemanager.hostname=rm.example", "heddle.wait= 0x10 ");

        Setting<InetSocketAddress> address = site.address("yarn.resourcemanager.address", "0.0.0.0", 1);
        assertThat(address.value()).isEqualTo(InetSocketAddress.createUnresolved("rm.example", 8032));
        assertThat(address.isSet()).isFalse();
        assertThat(site.seconds("heddle.wait", 1).value()).isEqualTo(Duration.ofSeconds(16));
        assertThat(site.integer("heddle.other", 7).value()).isEqualTo(7);
        assertThat(site.honoured()).contains("yarn.resourcemanager.hostname");
    }

    @Test
    void includesFinalKeysAndEmptyValuesAreReadAsHadoopReadsThem() throws IOException {
        Files.writeString(dir.resolve("part.xml"), xml("included=${later}", "overridden=first"));
        Settings site = yarnSite(
                "<xi:include href='part.xml'/>",
                "<xi:include href='absent.xml'><xi:fallback><property name='spare' value='x'/></xi:fallback></xi:include>",
                "<property><name> fixed </name><value>1</value><final>true</final></property>",
                "fixed=2",
                "overridden=second",
                "later=<![CDATA[a<b]]>&amp;<!-- c -->d",
                "later=",
                "acl= group");
        Configuration stock = new Configuration(false);
        stock.addResource(dir.resolve("yarn-site.xml").toUri().toURL());

        assertThat(stock.getPropsWithPrefix("")).hasSize(6);
        assertThat(site.hadoop().getPropsWithPrefix("")).containsAllEntriesOf(stock.getPropsWithPrefix(""));
    }

    @Test
    void aDeprecatedKeyIsReadByEitherName() throws IOException {
        Settings site = yarnSite("fs.default.name=hdfs://old", "yarn.resourcemanager.zk-timeout-ms=5");

        assertThat(site.text("fs.defaultFS", "").value()).isEqualTo("hdfs://old");
        assertThat(site.text("fs.default.name", "").location().line()).isEqualTo(2);
        assertThat(site.integer("hadoop.zk.timeout-ms", 0).isSet()).isTrue();
    }

    @Test
    void aBadValueIsLocated() throws IOException {
        Settings site = yarnSite("size=8g", "on=yes", "port=host:99999", "ref=${nowhere}", "a=x${b}", "b=y${a}", "n=0");

        assertThatThrownBy(() -> site.integer("size", 1))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("yarn-site.xml:2: size=\"8g\"", "whole number");
        assertThatThrownBy(() -> site.flag("on", true)).hasMessageContainingAll(":3:", "true or false");
        assertThatThrownBy(() -> site.address("port", "h", 1)).hasMessageContainingAll(":4:", "host:port");
        assertThatThrownBy(() -> site.integer("ref", 1)).hasMessageContaining("nothing defines ${nowhere}");
        assertThatThrownBy(() -> site.text("a", "")).hasMessageContainingAll(":6:", "without end");
        assertThatThrownBy(() -> site.millis("n", 1).atLeast(1)).hasMessageContainingAll(":8:", "1 or more");
    }

    @Test
    void malformedXmlIsLocated() {
        assertThatThrownBy(() -> yarnSite("a=1", "<property><name>b</value></property>"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("yarn-site.xml:3: malformed XML", "</name>");
        assertThatThrownBy(() -> yarnSite("url=a&b=c")).hasMessageContaining(":2: malformed XML");
        assertThatThrownBy(() -> yarnSite("<xi:include href='yarn-site.xml'/>"))
                .hasMessageContaining("includes itself");
        assertThatThrownBy(() -> yarnSite("<xi:include href='gone.xml'/>")).hasMessageContaining("does not exist");
    }

    @Test
    void anExternalEntityIsRefused() throws IOException {
        Path other = Files.writeString(dir.resolve("other.txt"), "private");
        Files.writeString(
                dir.resolve("yarn-site.xml"),
                "<!DOCTYPE configuration [<!ENTITY e SYSTEM '%s'>]>%s".formatted(other.toUri(), xml("a=&e;")));

        assertThatThrownBy(() -> Settings.load(dir)).hasMessageContaining(":2: external entities are not allowed");
    }

    @Test
    void theWayThatAFileWasSavedChangesNothing() throws IOException {
        String declaration = "<?xml version='1.0' encoding='UTF-8'?>\n";
        String body = xml("<!-- caf\u00e9 -->", "a=1");
        byte[][] saved = {
            ("\uFEFF" + declaration + body).replace("\n", "\r\n").getBytes(UTF_8),
            (declaration + body).getBytes(UTF_16),
            ("\n  " + declaration + body).getBytes(ISO_8859_1),
        };
        for (byte[] bytes : saved) {
            Files.write(dir.resolve("yarn-site.xml"), bytes);
            assertThat(Settings.load(dir).integer("a", 0).value()).isEqualTo(1);
        }
    }
}
