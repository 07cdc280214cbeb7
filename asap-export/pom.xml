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

  <artifactId>asap-export</artifactId>
  <description>A plan as SQL or recording rules for another engine</description>

  <dependencies>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-workload</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-rules</artifactId>
    </dependency>
    <dependency>
      <groupId>io.asap</groupId>
      <artifactId>asap-milp</artifactId>
    </dependency>
  </dependencies>
</project>
