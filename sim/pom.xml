<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-sim</artifactId>
  <description>The core under virtual time, and a swarm of fake nodes and masters on the real wire</description>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-autoscale</artifactId></dependency>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-yarn</artifactId></dependency>
    <dependency><groupId>org.hdrhistogram</groupId><artifactId>HdrHistogram</artifactId><version>2.2.2</version></dependency>
    <dependency><groupId>org.apache.commons</groupId><artifactId>commons-csv</artifactId><version>1.14.1</version></dependency>
  </dependencies>
</project>
