<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-acceptance</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-acceptance-spark</artifactId>
  <description>Spark, and a word count for it</description>

  <dependencyManagement>
    <dependencies>
      <!-- Spark's own version, in place of the one that suits Hadoop. -->
      <dependency><groupId>com.fasterxml.jackson</groupId><artifactId>jackson-bom</artifactId><version>2.20.0</version><type>pom</type><scope>import</scope></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>org.apache.spark</groupId><artifactId>spark-yarn_2.13</artifactId><version>4.1.4</version></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
