<?xml version="1.0" encoding="UTF-8"?>
<!--
  Packs asap-cli/target/dist, which runs on every platform, into one archive for each.
  The pom gives the properties "version" and "target".
-->
<project>
  <property name="root" location="${basedir}/.."/>
  <property name="dist" location="${root}/asap-cli/target/dist"/>
  <property name="release" value="asap-${version}"/>

  <!-- Copies a jar whose makers put all platforms into it, with the native code of one. -->
  <macrodef name="strip">
    <attribute name="jar"/>
    <attribute name="natives"/>
    <attribute name="keep"/>
    <sequential>
      <local name="name"/>
      <pathconvert property="name">
        <fileset dir="${dist}/lib" includes="@{jar}"/>
        <flattenmapper/>
      </pathconvert>
      <zip destfile="${target}/lib/${name}">
        <zipfileset src="${dist}/lib/${name}" excludes="@{natives}"/>
        <zipfileset src="${dist}/lib/${name}" includes="@{keep}"/>
      </zip>
    </sequential>
  </macrodef>

  <!-- Each library has its own name for a platform. JNA uses that of OR-Tools. -->
  <macrodef name="archive">
    <attribute name="platform"/>
    <attribute name="ortools"/>
    <attribute name="rocksdb"/>
    <attribute name="snappy"/>
    <sequential>
      <delete dir="${target}/lib" quiet="true"/>
      <strip jar="rocksdbjni-*.jar" natives="librocksdbjni-*" keep="librocksdbjni-@{rocksdb}*"/>
      <strip jar="snappy-java-*.jar" natives="org/xerial/snappy/native/**"
             keep="org/xerial/snappy/native/@{snappy}*/**"/>
      <strip jar="jna-?.*.jar" natives="com/sun/jna/*-*/**" keep="com/sun/jna/@{ortools}/**"/>
      <!-- io.asap.workload.Platform reads this. -->
      <zip destfile="${target}/lib/asap-platform.jar">
        <mappedresources>
          <string value="@{platform}"/>
          <mergemapper to="META-INF/asap-platform"/>
        </mappedresources>
      </zip>
      <tar destfile="${target}/${release}-@{platform}.tar.gz" compression="gzip" longfile="posix">
        <tarfileset dir="${root}" prefix="${release}" filemode="755" includes="bin/asap"/>
        <tarfileset dir="${root}" prefix="${release}"
                    includes="CHANGELOG.md LICENSE README.md docs/** examples/**"
                    excludes="examples/*/target/** **/*.inserts"/>
        <!-- OR-Tools declares jna-platform, and uses only jna. -->
        <tarfileset dir="${dist}/lib" prefix="${release}/lib" includes="*.jar"
                    excludes="rocksdbjni-* snappy-java-* jna-* ortools-*"/>
        <tarfileset dir="${dist}/lib" prefix="${release}/lib" includes="ortools-java-* ortools-@{ortools}-*"/>
        <tarfileset dir="${target}/lib" prefix="${release}/lib"/>
      </tar>
      <delete dir="${target}/lib" quiet="true"/>
    </sequential>
  </macrodef>

  <!-- An archive of an earlier build must not pass for one of this build. -->
  <target name="none">
    <delete quiet="true">
      <fileset dir="${target}" includes="*.tar.gz" erroronmissingdir="false"/>
    </delete>
  </target>

  <target name="linux-x86_64" depends="none">
    <archive platform="linux-x86_64" ortools="linux-x86-64" rocksdb="linux64" snappy="Linux/x86_64"/>
  </target>
  <target name="linux-aarch64" depends="none">
    <archive platform="linux-aarch64" ortools="linux-aarch64" rocksdb="linux-aarch64" snappy="Linux/aarch64"/>
  </target>
  <target name="macos-x86_64" depends="none">
    <archive platform="macos-x86_64" ortools="darwin-x86-64" rocksdb="osx-x86_64" snappy="Mac/x86_64"/>
  </target>
  <target name="macos-aarch64" depends="none">
    <archive platform="macos-aarch64" ortools="darwin-aarch64" rocksdb="osx-arm64" snappy="Mac/aarch64"/>
  </target>
  <target name="windows-x86_64" depends="none">
    <archive platform="windows-x86_64" ortools="win32-x86-64" rocksdb="win64" snappy="Windows/x86_64"/>
  </target>

  <!-- The add-on unpacks into the folder of any platform's archive. -->
  <target name="flink" depends="none">
    <tar destfile="${target}/${release}-flink.tar.gz" compression="gzip" longfile="posix">
      <tarfileset dir="${dist}" prefix="${release}" includes="asap-flink-job.jar flink/*.jar"/>
    </tar>
  </target>

  <target name="all" depends="linux-x86_64,linux-aarch64,macos-x86_64,macos-aarch64,windows-x86_64,flink"/>

  <target name="this-machine">
    <condition property="platform" value="linux-x86_64"><os name="Linux" arch="amd64"/></condition>
    <condition property="platform" value="linux-aarch64"><os name="Linux" arch="aarch64"/></condition>
    <condition property="platform" value="macos-x86_64"><os family="mac" arch="x86_64"/></condition>
    <condition property="platform" value="macos-aarch64"><os family="mac" arch="aarch64"/></condition>
    <condition property="platform" value="windows-x86_64"><os family="windows" arch="amd64"/></condition>
    <property name="platform" value="none"/>
    <antcall target="${platform}"/>
  </target>
</project>
