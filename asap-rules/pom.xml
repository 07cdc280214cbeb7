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

  <artifactId>asap-rules</artifactId>
  <description>The rules that fill the memo</description>

  <dependencies>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>calcite-asap</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>promql-frontend</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>sql-frontend</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The test jar is the published rule fixture. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>io/asap/rules/fixture/**</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
