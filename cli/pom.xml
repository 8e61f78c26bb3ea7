<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-cli</artifactId>
  <description>The heddle command and the tarball</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-manager</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-agent</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-router</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-sim</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-fleet</artifactId></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
    <dependency><groupId>org.apache.zookeeper</groupId><artifactId>zookeeper</artifactId></dependency>
    <!-- ZooKeeper's server, which heddle up embeds, needs these two. Its client does not. -->
    <dependency><groupId>io.dropwizard.metrics</groupId><artifactId>metrics-core</artifactId><version>4.1.12.1</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.xerial.snappy</groupId><artifactId>snappy-java</artifactId><version>1.1.10.5</version><scope>runtime</scope></dependency>
    <!-- Only so that it is built first: its jars go to hadoop/, never to lib/. -->
    <dependency>
      <groupId>dev.heddle</groupId><artifactId>heddle-hadoop</artifactId><version>${project.version}</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution>
            <id>drop-old-jars</id><phase>prepare-package</phase><goals><goal>clean</goal></goals>
            <configuration>
              <excludeDefaultDirectories>true</excludeDefaultDirectories>
              <filesets><fileset><directory>target/heddle</directory></fileset></filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <configuration>
          <appendAssemblyId>false</appendAssemblyId>
          <attach>false</attach>
          <tarLongFileMode>posix</tarLongFileMode>
        </configuration>
        <executions>
          <!-- target/heddle is what bin/heddle runs in a checkout. -->
          <execution>
            <id>installation</id><phase>package</phase><goals><goal>single</goal></goals>
            <configuration>
              <finalName>heddle</finalName>
              <descriptors><descriptor>src/main/assembly/installation.xml</descriptor></descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>complete</id>
      <activation><property><name>!quick</name></property></activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <executions>
              <execution>
                <id>tarball</id><phase>package</phase><goals><goal>single</goal></goals>
                <configuration>
                  <finalName>heddle-${project.version}</finalName>
                  <descriptors><descriptor>src/main/assembly/tarball.xml</descriptor></descriptors>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.5.1</version>
            <executions>
              <execution>
                <id>archive-classes</id><phase>package</phase><goals><goal>exec</goal></goals>
                <configuration><executable>${project.build.directory}/heddle/bin/heddle-archive-classes</executable></configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
