<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-acceptance</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-acceptance-flink</artifactId>
  <description>Flink, and a word count for it. Hadoop comes from the cluster.</description>

  <properties>
    <flink.version>2.2.0</flink.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- As in the hadoop/ jars, whose binding Flink logs through. -->
      <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>1.7.36</version></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>org.apache.flink</groupId><artifactId>flink-clients</artifactId><version>${flink.version}</version></dependency>
    <dependency><groupId>org.apache.flink</groupId><artifactId>flink-connector-files</artifactId><version>${flink.version}</version></dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-yarn</artifactId><version>${flink.version}</version>
      <exclusions><exclusion><groupId>org.apache.hadoop</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
