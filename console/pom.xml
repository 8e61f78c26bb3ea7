<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>dev.heddle</groupId><artifactId>heddle-parent</artifactId><version>0.1.0</version></parent>

  <artifactId>heddle-console</artifactId>
  <description>The web server and its routes</description>

  <properties>
    <jte.version>3.2.1</jte.version>
  </properties>

  <dependencies>
    <dependency><groupId>dev.heddle</groupId><artifactId>heddle-api</artifactId></dependency>
    <dependency><groupId>io.javalin</groupId><artifactId>javalin</artifactId></dependency>
    <dependency><groupId>gg.jte</groupId><artifactId>jte-runtime</artifactId><version>${jte.version}</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.dataformat</groupId><artifactId>jackson-dataformat-xml</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-exposition-textformats</artifactId></dependency>
    <dependency><groupId>org.apache.commons</groupId><artifactId>commons-csv</artifactId><version>1.14.1</version></dependency>
    <dependency><groupId>org.webjars.npm</groupId><artifactId>htmx.org</artifactId><version>2.0.10</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.webjars.npm</groupId><artifactId>uplot</artifactId><version>1.6.30</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.webjars.npm</groupId><artifactId>xterm</artifactId><version>4.9.0</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.webjars.npm</groupId><artifactId>xterm-addon-fit</artifactId><version>0.3.0</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Templates become classes here, so that a daemon needs no compiler. -->
      <plugin>
        <groupId>gg.jte</groupId>
        <artifactId>jte-maven-plugin</artifactId>
        <version>${jte.version}</version>
        <configuration>
          <sourceDirectory>${project.basedir}/src/main/jte</sourceDirectory>
          <contentType>Html</contentType>
          <trimControlStructures>true</trimControlStructures>
        </configuration>
        <executions>
          <execution><phase>generate-sources</phase><goals><goal>generate</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
