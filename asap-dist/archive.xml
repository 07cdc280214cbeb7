<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${project.basedir}/../bin/asap</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>docs/**</include>
        <include>examples/**</include>
      </includes>
      <fileMode>0644</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../asap-cli/target/dist</directory>
      <outputDirectory>.</outputDirectory>
      <excludes>
        <exclude>lib/classes-*</exclude>
      </excludes>
      <fileMode>0644</fileMode>
    </fileSet>
  </fileSets>
</assembly>
