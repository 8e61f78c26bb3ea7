<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-api</artifactId>
  <description>What operators see and may do, and the HTTP client for both</description>

  <dependencies>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
  </dependencies>
</project>
