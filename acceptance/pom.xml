<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-acceptance</artifactId>
  <packaging>pom</packaging>
  <description>
    Real engines on real Heddle processes. Not shipped. Each peer is a module that resolves its own class path into
    target/dependency, and the tests start it from there.
  </description>

  <modules>
    <module>stock</module>
    <module>hdfs</module>
    <module>spark</module>
    <module>flink</module>
    <module>kafka</module>
    <module>tests</module>
  </modules>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <phase>package</phase><goals><goal>copy-dependencies</goal></goals>
              <configuration><includeScope>runtime</includeScope><silent>true</silent></configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
