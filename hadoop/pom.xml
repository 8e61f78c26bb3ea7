<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-hadoop</artifactId>
  <description>
    The hadoop/ class path: stock Hadoop for containers, the shuffle service and the demo. It is a module because it must
    resolve apart from lib/, which has other versions of Jetty and SLF4J.
  </description>

  <properties><shipped.folder>hadoop</shipped.folder></properties>

  <dependencyManagement>
    <dependencies>
      <!-- Engines that add these jars to their own expect the SLF4J that Hadoop ships. -->
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>1.7.36</version></dependency>
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-reload4j</artifactId><version>1.7.36</version></dependency>
      <!-- Hadoop asks for all of Netty, and speaks only HTTP with it. -->
      <dependency>
        <groupId>io.netty</groupId><artifactId>netty-all</artifactId><version>4.1.130.Final</version>
        <exclusions>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-dns</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-haproxy</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-memcache</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-mqtt</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-redis</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-smtp</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-stomp</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-xml</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-classes-macos</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-native-macos</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-classes-kqueue</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-native-kqueue</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-rxtx</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-sctp</artifactId></exclusion>
          <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-udt</artifactId></exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-common</artifactId><version>${hadoop.version}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-yarn-client</artifactId><version>${hadoop.version}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-client-jobclient</artifactId><version>${hadoop.version}</version></dependency>
    <!-- Brings the shuffle handler, and the web proxy's filter that MapReduce masters load. -->
    <dependency>
      <groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-client-app</artifactId><version>${hadoop.version}</version>
      <exclusions>
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-yarn-server-nodemanager</artifactId></exclusion>
        <!-- For YARN federation's state stores. -->
        <exclusion><groupId>com.microsoft.sqlserver</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.zaxxer</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.ehcache</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-examples</artifactId><version>3.4.2</version>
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
              <filesets><fileset><directory>target/dependency</directory></fileset></filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase><goals><goal>copy-dependencies</goal></goals>
            <configuration><includeScope>runtime</includeScope><silent>true</silent></configuration>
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
          <plugin><groupId>org.codehaus.mojo</groupId><artifactId>license-maven-plugin</artifactId></plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
