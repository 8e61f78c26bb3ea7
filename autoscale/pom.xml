<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-autoscale</artifactId>
  <description>What size a container should be. Pure and deterministic.</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-cluster</artifactId></dependency>
  </dependencies>
</project>
