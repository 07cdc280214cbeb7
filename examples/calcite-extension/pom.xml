<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>calcite-extension</artifactId>
  <version>1.0-SNAPSHOT</version>
  <description>A Calcite project that uses ASAP. Its guide is docs/extending.md.</description>

  <properties>
    <asap.version>0.1.0-SNAPSHOT</asap.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>calcite-asap</artifactId>
      <version>${asap.version}</version>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-rules</artifactId>
      <version>${asap.version}</version>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-cost</artifactId>
      <version>${asap.version}</version>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-milp</artifactId>
      <version>${asap.version}</version>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-runtime</artifactId>
      <version>${asap.version}</version>
    </dependency>
    <!-- RuleFixture -->
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-rules</artifactId>
      <version>${asap.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
      </plugin>
    </plugins>
  </build>
</project>
