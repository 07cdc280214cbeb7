<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.asap</groupId>
    <artifactId>asap</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>asap-dist</artifactId>
  <packaging>pom</packaging>
  <description>The release: an archive for each platform, and the add-on for Flink</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- A target of archives.xml, such as all, flink or macos-aarch64. -->
    <archives>this-machine</archives>
  </properties>

  <!-- The archives are made from asap-cli/target/dist, so list this module after those that fill it. -->
  <dependencies>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-cli</artifactId>
    </dependency>
    <!-- Its jars go into the add-on, so a parallel build must make them first. -->
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-flink</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <ant dir="${project.basedir}" antfile="archives.xml" target="${archives}" inheritAll="false">
                  <property name="version" value="${project.version}"/>
                  <property name="target" value="${project.build.directory}"/>
                </ant>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>no-archive</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <archives>none</archives>
      </properties>
    </profile>
  </profiles>
</project>
