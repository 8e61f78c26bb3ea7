<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-store</artifactId>
  <description>Durable state behind narrow interfaces, with format versions</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-cluster</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-autoscale</artifactId></dependency>
    <dependency><groupId>org.jdbi</groupId><artifactId>jdbi3-core</artifactId><version>3.49.6</version></dependency>
    <dependency><groupId>org.xerial</groupId><artifactId>sqlite-jdbc</artifactId><version>3.53.4.0</version></dependency>
    <dependency>
      <groupId>org.postgresql</groupId><artifactId>postgresql</artifactId><version>42.7.15</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>org.checkerframework</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.apache.curator</groupId><artifactId>curator-framework</artifactId></dependency>
    <dependency><groupId>org.apache.curator</groupId><artifactId>curator-test</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
