package io.asap.bench.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Hosts with node_exporter, whose series are those of a real scrape in the corpus. At scale 1 there
 * are 90. Every other one also runs Apache, and the last quarter are replaced every four hours.
 */
final class Hosts implements Fleet {
  private static final int HOST_SCRAPES = 480;

  /** The collectors that are on by default, and that most hosts have the hardware for. */
  private static final Pattern SAMPLE =
      Pattern.compile(
          "(node_(?:arp|boot|context|cooling|cpu|disk|entropy|filefd|forks|hwmon|intr|load|memory"
              + "|netstat|nf|power|pressure|processes|procs|schedstat|scrape|sockstat|softnet"
              + "|textfile|udp|vmstat)\\w*)(?:\\{(.*)})? (\\S+)");

  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*)\"");
  private static final Pattern COUNTING =
      Pattern.compile(".*_total|node_(vmstat|netstat)_(?!Tcp_CurrEstab).*");
  private static final Pattern STEADY =
      Pattern.compile("(?i).*(info|total|max|limit|size|boot|crit|success).*");

  private final Path corpus;
  private final int hosts;
  private final List<String> scrape;

  Hosts(Path corpus, double scale) throws IOException {
    this.corpus = corpus;
    this.hosts = (int) Math.ceil(90 * scale);
    this.scrape = Files.readAllLines(corpus.resolve("data/node_exporter/e2e-output.txt"));
  }

  @Override
  public List<Path> rules() {
    return List.of(
        corpus.resolve("rules/kube-prometheus/nodeExporter-prometheusRule.yaml"),
        corpus.resolve("rules/awesome-prometheus-alerts/host-and-hardware/node-exporter.yml"),
        corpus.resolve("rules/awesome-prometheus-alerts/apache/lusitaniae-apache-exporter.yml"));
  }

  @Override
  public List<Dashboard> dashboards() {
    return List.of(
        dashboardOf(0),
        new Dashboard(
            corpus.resolve("dashboards/rfmoz/apache-full.json"),
            Map.of("job", "apache", "instance", name(0, 0) + ":9117")));
  }

  @Override
  public List<Dashboard> browsed() {
    return IntStream.range(1, lastingHosts()).mapToObj(this::dashboardOf).toList();
  }

  private Dashboard dashboardOf(int host) {
    return new Dashboard(
        corpus.resolve("dashboards/rfmoz/node-exporter-full.json"),
        Map.of("job", "node-exporter", "node", name(host, 0) + ":9100"));
  }

  private int lastingHosts() {
    return hosts - hosts / 4;
  }

  private static String name(int host, int generation) {
    return "web-%03d-%d.fra.example".formatted(host, generation);
  }

  @Override
  public List<Member> members() {
    return IntStream.range(0, hosts)
        .mapToObj(
            host ->
                host < lastingHosts()
                    ? Member.lasting(host(host, 0))
                    : new Member(
                        generation -> host(host, generation),
                        HOST_SCRAPES,
                        host * 211 % HOST_SCRAPES))
        .toList();
  }

  private List<ClusterSeries> host(int index, int generation) {
    List<ClusterSeries> series = new ArrayList<>();
    Exporter site = new Exporter(series).with("env", "production", "rack", "r" + index % 12);
    Exporter host =
        site.with("job", "node-exporter", "instance", name(index, generation) + ":9100").process();
    scrape.stream()
        .map(SAMPLE::matcher)
        .filter(Matcher::matches)
        .forEach(sample -> add(host, sample));
    addDevices(host, 2);
    host.gauge("node_timex_{offset,maxerror,estimated_error}_seconds", 0.04)
        .constant("node_timex_sync_status", 1)
        .with("nodename", name(index, generation), "release", "6.1.0-28-amd64")
        .constant("node_uname_info", 1);
    if (index % 2 == 0) {
      addApache(site.with("job", "apache", "instance", name(index, generation) + ":9117"));
    }
    return series;
  }

  /** A counter goes on at the pace at which 500 scrapes would have brought it to its value. */
  private static void add(Exporter host, Matcher sample) {
    String name = sample.group(1);
    double value = Double.parseDouble(sample.group(3));
    Exporter labelled =
        host.with(
            LABEL
                .matcher(sample.group(2) == null ? "" : sample.group(2))
                .results()
                .flatMap(label -> Stream.of(label.group(1), label.group(2)))
                .toArray(String[]::new));
    if (name.endsWith("seconds_total")) {
      labelled.seconds(name, value / 500);
    } else if (COUNTING.matcher(name).matches()) {
      labelled.counter(name, Math.max(0, value / 500));
    } else if (STEADY.matcher(name).matches() || value == 1) {
      labelled.constant(name, value);
    } else {
      labelled.gauge(name, value);
    }
  }

  /** Adds file systems and network interfaces, which the scrape in the corpus lacks. */
  static void addDevices(Exporter host, int interfaces) {
    List<String> mounts = List.of("/", "/boot", "/var/lib");
    for (int i = 0; i < mounts.size(); i++) {
      host.with("device", "/dev/sda" + (i + 1), "fstype", "ext4", "mountpoint", mounts.get(i))
          .constant("node_filesystem_size_bytes", 2e11)
          .gauge("node_filesystem_{avail,free}_bytes", 7e10 / (1 + i))
          .constant("node_filesystem_files", 1.3e7)
          .gauge("node_filesystem_files_free", 1e7)
          .constant("node_filesystem_{readonly,device_error}", 0);
    }
    for (String device : List.of("lo", "eth0", "cilium_host").subList(0, interfaces)) {
      host.with("device", device)
          .counter("node_network_{receive,transmit}_bytes_total", 4e7)
          .counter("node_network_{receive,transmit}_packets_total", 5e4)
          .counter("node_network_{receive,transmit}_{drop,errs}_total", 0.3)
          .counter("node_network_{receive,transmit}_{fifo,compressed}_total", 0)
          .constant("node_network_{up,carrier}", 1)
          .constant("node_network_mtu_bytes", 1500)
          .constant("node_network_speed_bytes", 1.25e9);
    }
  }

  private static void addApache(Exporter apache) {
    apache
        .process()
        .constant("apache_up", 1)
        .counter("apache_accesses_total", 6000)
        .counter("apache_{sent_kilobytes,duration_ms}_total", 9e4)
        .seconds("apache_uptime_seconds_total", 30)
        .gauge("apache_cpuload", 4);
    for (String type : List.of("user", "system")) {
      apache.with("type", type).counter("apache_cpu_time_ms_total", 800);
    }
    for (String minutes : List.of("1", "5", "15")) {
      apache.with("interval", minutes).gauge("apache_load", 2);
    }
    for (String state : List.of("total", "writing", "keepalive", "closing")) {
      apache.with("state", state).gauge("apache_connections", 150);
    }
    for (String state : List.of("idle", "read", "reply", "keepalive", "open_slot")) {
      apache.with("state", state).gauge("apache_scoreboard", 100);
    }
    apache.with("state", "busy").gauge("apache_workers", 120);
    apache.with("state", "idle").gauge("apache_workers", 280);
  }
}
