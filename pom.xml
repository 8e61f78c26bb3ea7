<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.heddle</groupId>
  <artifactId>heddle-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>Heddle</name>
  <description>A cluster resource manager that replaces Apache Hadoop YARN</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>scheduler</module>
    <module>cluster</module>
    <module>autoscale</module>
    <module>yarn</module>
    <module>store</module>
    <module>api</module>
    <module>console</module>
    <module>manager</module>
    <module>agent</module>
    <module>router</module>
    <module>sim</module>
    <module>fleet</module>
    <module>hadoop</module>
    <module>cli</module>
    <module>acceptance</module>
    <module>bench</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <curator.version>5.9.0</curator.version>
    <hadoop.version>3.5.0</hadoop.version>
    <kafka.version>4.3.2</kafka.version>
    <slf4j.version>2.0.17</slf4j.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- Left alone, Hadoop resolves jackson-core older than jackson-databind. -->
      <dependency><groupId>com.fasterxml.jackson</groupId><artifactId>jackson-bom</artifactId><version>2.18.6</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-bom</artifactId><version>1.4.1</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>org.junit</groupId><artifactId>junit-bom</artifactId><version>5.14.5</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-bom</artifactId><version>${slf4j.version}</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-scheduler</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-cluster</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-autoscale</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-yarn</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-store</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-api</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-console</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-manager</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-agent</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-router</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-sim</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-fleet</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.heddle</groupId><artifactId>heddle-cli</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>org.apache.curator</groupId><artifactId>curator-client</artifactId><version>${curator.version}</version></dependency>
      <dependency><groupId>org.apache.curator</groupId><artifactId>curator-framework</artifactId><version>${curator.version}</version></dependency>
      <dependency><groupId>org.apache.curator</groupId><artifactId>curator-recipes</artifactId><version>${curator.version}</version></dependency>
      <dependency><groupId>org.apache.curator</groupId><artifactId>curator-test</artifactId><version>${curator.version}</version></dependency>
      <dependency>
        <groupId>org.apache.zookeeper</groupId><artifactId>zookeeper</artifactId><version>3.9.4</version>
        <exclusions>
          <exclusion><groupId>ch.qos.logback</groupId><artifactId>*</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-tcnative-boringssl-static</artifactId></exclusion>
        </exclusions>
      </dependency>
      <!-- The one that Hadoop brings is too old for commons-csv. -->
      <dependency><groupId>commons-io</groupId><artifactId>commons-io</artifactId><version>2.20.0</version></dependency>
      <dependency><groupId>io.javalin</groupId><artifactId>javalin</artifactId><version>6.7.0</version></dependency>
      <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId><version>4.7.7</version></dependency>
      <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><version>4.3.0</version></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><version>1.0.0</version></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId><version>3.27.7</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-assembly-plugin</artifactId><version>3.7.1</version></plugin>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
        <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.4</version></plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId><version>3.4.2</version>
          <configuration>
            <archive><manifest><addDefaultImplementationEntries>true</addDefaultImplementationEntries></manifest></archive>
          </configuration>
        </plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version></plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- On unless -Dquick is given, as bin/heddle does when it builds on first use. -->
    <profile>
      <id>checks</id>
      <activation><property><name>!quick</name></property></activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <showWarnings>true</showWarnings>
                  <compilerArgs>
                    <!-- Off: warnings about other people's jars, and about annotations that need no processor. -->
                    <arg>-Xlint:all,-classfile,-path,-processing</arg>
                    <arg>-Werror</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.heddle -XepExcludedPaths:.*/generated-sources/.*</arg>
                  </compilerArgs>
                  <annotationProcessorPaths combine.children="append">
                    <path><groupId>com.google.errorprone</groupId><artifactId>error_prone_core</artifactId><version>2.42.0</version></path>
                    <path><groupId>com.uber.nullaway</groupId><artifactId>nullaway</artifactId><version>0.12.10</version></path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <palantirJavaFormat><version>2.103.0</version></palantirJavaFormat>
                <removeUnusedImports/>
                <toggleOffOn/>
              </java>
            </configuration>
            <executions>
              <execution><phase>validate</phase><goals><goal>check</goal></goals></execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-checkstyle-plugin</artifactId>
            <version>3.6.0</version>
            <dependencies>
              <dependency><groupId>com.puppycrawl.tools</groupId><artifactId>checkstyle</artifactId><version>12.3.1</version></dependency>
            </dependencies>
            <configuration>
              <configLocation>${maven.multiModuleProjectDirectory}/config/checkstyle.xml</configLocation>
              <includeTestSourceDirectory>true</includeTestSourceDirectory>
              <consoleOutput>true</consoleOutput>
            </configuration>
            <executions>
              <execution><phase>validate</phase><goals><goal>check</goal></goals></execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
