<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-console</artifactId>
  <description>The web server and its routes</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-api</artifactId></dependency>
  </dependencies>
</project>
