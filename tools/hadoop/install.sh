#!/usr/bin/env bash
# Makes .hadoop/, a Hadoop installation for the tests, from jars on Maven Central.
# Needs a JDK 17, Maven and a C compiler. Does nothing if the installation is up to date.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
home="$(cd "$here/../.." && pwd)/.hadoop"

version="$(cat "$here"/* <(echo "$home") <(java -version 2>&1) | cksum)"
[[ -f "$home/version" && "$(<"$home/version")" == "$version" ]] && exit

rm -rf "$home"
mkdir -p "$home"/{bin,etc,cluster,share/hadoop/tools/lib}
mvn --batch-mode --quiet --file "$here/pom.xml" -DoutputDirectory="$home/lib" \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
cp "$home"/lib/hadoop-streaming-*.jar "$home/share/hadoop/tools/lib/"
cp "$here/hadoop" "$home/bin/"
cp "$here/log4j.properties" "$home/etc/"
echo "<configuration/>" > "$home/etc/core-site.xml"
# These hold settings for Hadoop's own tests, which only the mini cluster may see.
mv "$home"/lib/*-tests.jar "$home/cluster/"
(cd "$home/etc" && jar xf "$home"/cluster/hadoop-hdfs-*-tests.jar webapps) # HDFS's daemons need it
javac -proc:none -cp "$home/lib/*:$home/cluster/*" -d "$home/cluster" "$here/Cluster.java"
cc -shared -fPIC -O2 -o "$home/loopback.so" "$here/loopback.c" -ldl

# A test starts dozens of short-lived JVMs. These options and an archive of the classes that a job
# loads shorten each. The archive needs the jars in a fixed order.
jars=("$home"/lib/*.jar)
(IFS=:; echo "${jars[*]}") > "$home/classpath"
cat > "$home/java-options" <<OPTIONS
-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable
-Djava.net.preferIPv4Stack=true --add-opens=java.base/java.lang=ALL-UNNAMED
OPTIONS
trial="$(mktemp -d)"
trap 'rm -rf "$trial"' EXIT
(cd "$trial" && HADOOP_CONF_DIR="" HADOOP_OPTS="-XX:DumpLoadedClassList=classes" \
    "$home/bin/hadoop" jar "$home"/share/hadoop/tools/lib/*.jar -D hadoop.tmp.dir="$trial" \
    -input "$here/pom.xml" -output out -mapper cat -reducer cat 2> log) ||
    { cat "$trial/log"; exit 1; }
java @"$home/java-options" -Xshare:dump -XX:SharedClassListFile="$trial/classes" \
    -XX:SharedArchiveFile="$home/classes.jsa" -cp "$(<"$home/classpath")" > /dev/null
echo "\"-XX:SharedArchiveFile=$home/classes.jsa\"" >> "$home/java-options"

echo "$version" > "$home/version"
