<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-agent</artifactId>
  <description>The agent daemon</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-yarn</artifactId></dependency>
    <dependency><groupId>io.javalin</groupId><artifactId>javalin</artifactId></dependency>
    <!-- Java 17 cannot give one thread the rights of a user. Loaded only where containers run as their users. -->
    <dependency><groupId>net.java.dev.jna</groupId><artifactId>jna</artifactId><version>5.17.0</version></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-model</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-exposition-textformats</artifactId></dependency>
    <!-- Loaded only once an application has its logs shipped. -->
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>${kafka.version}</version></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
