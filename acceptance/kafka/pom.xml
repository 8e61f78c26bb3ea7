<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-acceptance</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-acceptance-kafka</artifactId>
  <description>A Kafka broker, which runs only as a separate process</description>

  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${kafka.version}</version></dependency>
    <!-- Kafka's pom names no logger, and a broker that fails must be able to say why. -->
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
