<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-cli</artifactId>
  <description>The heddle command and the tarball</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-manager</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-agent</artifactId></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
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
      <id>tarball</id>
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
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
