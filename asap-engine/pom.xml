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

  <artifactId>asap-engine</artifactId>
  <description>The embedding API, verification and the data folder</description>

  <dependencies>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-rules</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-cost</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-milp</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-workload</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>it.unimi.dsi</groupId>
      <artifactId>fastutil-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <!-- A test opens this module's Javadoc, so maven.javadoc.skip leaves it alone. -->
            <skip>false</skip>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
