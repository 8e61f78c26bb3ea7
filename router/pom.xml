<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-router</artifactId>
  <description>Many clusters behind one address</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-yarn</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-store</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-console</artifactId></dependency>
    <dependency><groupId>org.apache.curator</groupId><artifactId>curator-test</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
