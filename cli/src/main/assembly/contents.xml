<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <dependencySets>
    <dependencySet><outputDirectory>lib</outputDirectory><fileMode>0644</fileMode></dependencySet>
  </dependencySets>
  <fileSets>
    <fileSet><directory>../hadoop/target/dependency</directory><outputDirectory>hadoop</outputDirectory><fileMode>0644</fileMode></fileSet>
    <fileSet>
      <directory>../hadoop/target</directory><outputDirectory>hadoop</outputDirectory><fileMode>0644</fileMode>
      <includes><include>heddle-hadoop-${project.version}.jar</include></includes>
    </fileSet>
    <fileSet><directory>../bin</directory><outputDirectory>bin</outputDirectory><fileMode>0755</fileMode></fileSet>
    <fileSet><directory>../packages</directory><outputDirectory>packages</outputDirectory><fileMode>0644</fileMode></fileSet>
    <fileSet>
      <directory>../dist</directory><outputDirectory>.</outputDirectory><fileMode>0644</fileMode>
      <includes><include>Containerfile</include><include>monitoring/**</include><include>systemd/**</include></includes>
    </fileSet>
    <!-- A quick build does not make these two. -->
    <fileSet><directory>target/legal</directory><outputDirectory>legal</outputDirectory><fileMode>0644</fileMode></fileSet>
    <fileSet><directory>../hadoop/target/legal</directory><outputDirectory>legal</outputDirectory><fileMode>0644</fileMode></fileSet>
    <fileSet>
      <directory>..</directory><outputDirectory>.</outputDirectory><fileMode>0644</fileMode>
      <includes><include>README.md</include><include>CONTRIBUTING.md</include><include>LICENSE</include><include>docs/**</include></includes>
    </fileSet>
  </fileSets>
</component>
