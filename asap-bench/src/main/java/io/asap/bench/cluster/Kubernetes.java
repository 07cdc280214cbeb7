package io.asap.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A Kubernetes cluster as cAdvisor, kube-state-metrics, node_exporter and the control plane export
 * it. At scale 1 it has 40 nodes and 300 deployments of four pods. A pod lives for eight hours.
 */
final class Kubernetes implements Fleet {
  private static final String CLUSTER = "eu-main";
  private static final int NAMESPACES = 30;
  private static final int REPLICAS = 4;
  private static final int POD_SCRAPES = 960;
  private static final double GIB = 1 << 30;
  private static final String API_BOUNDS =
      "0.005 0.025 0.05 0.1 0.2 0.4 0.6 0.8 1 1.25 1.5 2 3 4 5 6 8 10 15 20 30 45 60";
  private static final String SHORT_BOUNDS = "0.005 0.01 0.025 0.05 0.1 0.25 0.5 1 2.5 5 10";

  private final Path corpus;
  private final int nodes;
  private final int deployments;
  private final int resources;

  Kubernetes(Path corpus, double scale) {
    this.corpus = corpus;
    this.nodes = (int) Math.ceil(40 * scale);
    this.deployments = (int) Math.ceil(300 * scale);
    this.resources = (int) Math.ceil(36 * scale);
  }

  @Override
  public List<Path> rules() {
    Path mixin = corpus.resolve("rules/monitoring-mixins/kubernetes");
    return List.of(mixin.resolve("rules.yaml"), mixin.resolve("alerts.yaml"));
  }

  @Override
  public List<Dashboard> dashboards() {
    return List.of(
        dashboard("views-global").with("job", "node-exporter"),
        dashboard("views-namespaces"),
        dashboard("views-pods").with("job", "kube-state-metrics"),
        dashboard("views-nodes").with("node", node(0)).with("instance", address(0) + ":9100"),
        dashboard("system-api-server").with("job", "kube-apiserver"),
        dashboard("system-coredns")
            .with("job", "coredns")
            .with("instance", ".*")
            .with("protocol", "udp"));
  }

  @Override
  public List<Dashboard> browsed() {
    return IntStream.range(1, Math.min(NAMESPACES, deployments))
        .mapToObj(other -> dashboard("views-namespaces").with("namespace", namespace(other)))
        .toList();
  }

  private Dashboard dashboard(String name) {
    return new Dashboard(
            corpus.resolve("dashboards/dotdc/k8s-" + name + ".json"),
            Map.of("cluster", CLUSTER, "resolution", "30s", "pod", ".*", "created_by", ".*"))
        .with("namespace", namespace(0));
  }

  @Override
  public List<Member> members() {
    List<ClusterSeries> lasting = new ArrayList<>();
    Exporter cluster = new Exporter(lasting).with("cluster", CLUSTER);
    IntStream.range(0, nodes).forEach(node -> addNode(cluster, node));
    IntStream.range(0, deployments).forEach(deployment -> addDeployment(cluster, deployment));
    IntStream.range(0, 3).forEach(server -> addApiServer(cluster, server));
    IntStream.range(0, 2).forEach(server -> addDns(cluster, server));
    for (int i = 0; i < Math.min(NAMESPACES, deployments); i++) {
      objects(cluster)
          .with("namespace", namespace(i))
          .constant("kube_namespace_labels", 1)
          .constant("kube_namespace_created", 1.7e9);
    }
    List<Member> members = new ArrayList<>(List.of(Member.lasting(lasting)));
    for (int i = 0; i < deployments * REPLICAS; i++) {
      int pod = i;
      // A deployment's pods are replaced a scrape apart, as in a rollout.
      int age = (pod / REPLICAS * 389 + pod % REPLICAS) % POD_SCRAPES;
      members.add(new Member(generation -> pod(pod, generation), POD_SCRAPES, age));
    }
    return members;
  }

  private static String namespace(int deployment) {
    return "product-" + deployment % NAMESPACES;
  }

  private static String node(int node) {
    return "gke-main-pool-%s-%s".formatted(hex("pool", 8), hex("node" + node, 6));
  }

  private static String address(int node) {
    return "10.132.%d.%d".formatted(node / 200, 10 + node % 200);
  }

  private static String replicaSet(int deployment) {
    return "app-%d-%s".formatted(deployment, hex("set" + deployment, 10));
  }

  private static String hex(String seed, int digits) {
    return Hashing.sha256().hashString(seed, UTF_8).toString().substring(0, digits);
  }

  private static Exporter objects(Exporter cluster) {
    return cluster.with("job", "kube-state-metrics", "instance", "10.48.2.17:8080");
  }

  private static Exporter kubelet(Exporter cluster, String job, int node) {
    return cluster.with("job", job, "instance", address(node) + ":10250", "node", node(node));
  }

  private static void addNode(Exporter cluster, int node) {
    Exporter host = cluster.with("job", "node-exporter", "instance", address(node) + ":9100");
    Hosts.addDevices(host.with("node", node(node)), 3);
    addKernel(host.with("node", node(node)));
    kubelet(cluster, "cadvisor", node)
        .constant("machine_cpu_cores", 8)
        .constant("machine_memory_bytes", 32 * GIB);
    Exporter kubelet =
        kubelet(cluster, "kubelet", node)
            .process()
            .constant("kubelet_node_name", 1)
            .constant("kubelet_running_pods", 30)
            .histogram("kubelet_pleg_relist_duration_seconds", SHORT_BOUNDS, 0.02, 30);
    for (String operation : List.of("create", "sync", "update")) {
      kubelet
          .with("operation_type", operation)
          .histogram("kubelet_pod_worker_duration_seconds", SHORT_BOUNDS, 0.3, 8);
    }
    kubelet.with("code", "200", "method", "GET").counter("rest_client_requests_total", 40);
    kubelet.with("code", "503", "method", "GET").counter("rest_client_requests_total", 0.4);
    Exporter object = objects(cluster).with("node", node(node));
    object
        .constant("kube_node_spec_unschedulable", 0)
        .with("internal_ip", address(node), "kubelet_version", "v1.32.4")
        .constant("kube_node_info", 1);
    String room = "kube_node_status_{allocatable,capacity}";
    object.with("resource", "cpu", "unit", "core").constant(room, 8);
    object.with("resource", "memory", "unit", "byte").constant(room, 32 * GIB);
    object.with("resource", "pods", "unit", "integer").constant(room, 110);
    String condition = "kube_node_status_condition";
    object.with("condition", "Ready").states(condition, "status", "true", "false", "unknown");
    for (String pressure : List.of("MemoryPressure", "DiskPressure", "PIDPressure")) {
      object.with("condition", pressure).states(condition, "status", "false", "true", "unknown");
    }
  }

  private static void addKernel(Exporter host) {
    host.process()
        .constant("node_memory_MemTotal_bytes", 32 * GIB)
        .gauge("node_memory_{MemAvailable,MemFree,Buffers,Cached,Slab}_bytes", 5 * GIB)
        .constant("node_memory_Swap{Total,Free}_bytes", 0)
        .gauge("node_load{1,5,15}", 3)
        .counter("node_{context_switches,intr}_total", 4e5)
        .gauge("node_{filefd_allocated,nf_conntrack_entries,netstat_Tcp_CurrEstab}", 4000)
        .constant("node_{filefd_maximum,nf_conntrack_entries_limit}", 1 << 20);
    for (int cpu = 0; cpu < 8; cpu++) {
      Exporter core = host.with("cpu", String.valueOf(cpu));
      core.with("mode", "idle").seconds("node_cpu_seconds_total", 17);
      core.with("mode", "user").seconds("node_cpu_seconds_total", 10);
      for (String mode : List.of("system", "iowait", "irq", "softirq", "nice", "steal")) {
        core.with("mode", mode).seconds("node_cpu_seconds_total", 0.5);
      }
    }
    host.with("device", "sda")
        .counter("node_disk_{read,written}_bytes_total", 3e7)
        .counter("node_disk_{reads,writes}_completed_total", 900)
        .gauge("node_disk_io_now", 2);
  }

  private void addDeployment(Exporter cluster, int index) {
    String name = "app-" + index;
    Exporter object = objects(cluster).with("namespace", namespace(index));
    object
        .with("deployment", name)
        .constant("kube_deployment_labels", 1)
        .constant("kube_deployment_{metadata,status_observed}_generation", 7)
        .constant("kube_deployment_{spec_replicas,status_replicas_updated}", REPLICAS)
        .constant("kube_deployment_status_replicas_available", REPLICAS)
        .constant("kube_deployment_status_replicas_unavailable", 0);
    object
        .with("replicaset", replicaSet(index), "owner_kind", "Deployment", "owner_name", name)
        .constant("kube_replicaset_owner", 1);
    object.with("service", name).constant("kube_service_info", 1);
    object.with("configmap", name).constant("kube_configmap_info", 1);
    object.with("secret", name).constant("kube_secret_info", 1);
    if (index % 4 == 0) {
      object.with("persistentvolumeclaim", name).constant("kube_persistentvolumeclaim_info", 1);
      kubelet(cluster, "kubelet", index % nodes)
          .with("namespace", namespace(index), "persistentvolumeclaim", name)
          .constant("kubelet_volume_stats_capacity_bytes", 100 * GIB)
          .gauge("kubelet_volume_stats_{used,available}_bytes", 50 * GIB)
          .constant("kubelet_volume_stats_inodes", 6e6)
          .gauge("kubelet_volume_stats_inodes_{used,free}", 3e6);
    }
  }

  private List<ClusterSeries> pod(int index, int generation) {
    int deployment = index / REPLICAS;
    int node = (index + 7 * generation) % nodes;
    String uid = hex(index + "/" + generation, 32);
    String owner = replicaSet(deployment);
    List<ClusterSeries> series = new ArrayList<>();
    Exporter pod =
        new Exporter(series)
            .with("cluster", CLUSTER, "namespace", namespace(deployment))
            .with("pod", owner + "-" + uid.substring(0, 5));
    Exporter object =
        objects(pod)
            .with("uid", uid)
            .states("kube_pod_status_phase", "phase", "Running", "Pending", "Failed", "Succeeded")
            .states("kube_pod_status_qos_class", "qos_class", "Burstable", "Guaranteed")
            .states("kube_pod_status_ready", "condition", "true", "false");
    object
        .with("node", node(node), "host_ip", address(node), "priority_class", "standard")
        .with("created_by_kind", "ReplicaSet", "created_by_name", owner)
        .constant("kube_pod_info", 1);
    object.with("owner_kind", "ReplicaSet", "owner_name", owner).constant("kube_pod_owner", 1);
    String cgroup = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" + uid;
    Exporter usage = kubelet(pod, "cadvisor", node).with("metrics_path", "/metrics/cadvisor");
    double load = 1 + deployment * 13 % 17;
    usage
        .with("id", cgroup + ".slice", "image", "images.example/pause:3.10", "interface", "eth0")
        .counter("container_network_{receive,transmit}_bytes_total", 2e5 * load)
        .counter("container_network_{receive,transmit}_packets_total", 250 * load)
        .counter("container_network_{receive,transmit}_{errors,packets_dropped}_total", 0);
    for (String name : List.of("server", "envoy", "logs").subList(0, 1 + deployment % 3)) {
      String id = hex(uid + name, 64);
      String image =
          "images.example/%s:v2.%d"
              .formatted(name.equals("server") ? "app-" + deployment : name, generation);
      addContainer(object.with("container", name), image, node(node));
      usage
          .with("container", name, "image", image, "name", id)
          .with("id", cgroup + ".slice/cri-containerd-" + id + ".scope")
          .seconds("container_cpu_usage_seconds_total", 0.4 * load)
          .counter("container_cpu_cfs_periods_total", 250)
          .counter("container_cpu_cfs_throttled_periods_total", deployment % 5 * load)
          .seconds("container_cpu_cfs_throttled_seconds_total", deployment % 5 * 0.03)
          .gauge("container_memory_{working_set_bytes,rss,cache}", 3e7 * load)
          .constant("container_{memory_swap,oom_events_total}", 0);
    }
    return series;
  }

  private static void addContainer(Exporter container, String image, String node) {
    container
        .constant("kube_pod_container_status_{ready,running}", 1)
        .constant("kube_pod_container_status_{waiting,terminated,restarts_total}", 0)
        .with("image", image)
        .constant("kube_pod_container_info", 1);
    container
        .with("node", node, "resource", "cpu", "unit", "core")
        .constant("kube_pod_container_resource_requests", 0.1)
        .constant("kube_pod_container_resource_limits", 0.5);
    container
        .with("node", node, "resource", "memory", "unit", "byte")
        .constant("kube_pod_container_resource_requests", GIB / 4)
        .constant("kube_pod_container_resource_limits", GIB);
  }

  private void addApiServer(Exporter cluster, int index) {
    Exporter server =
        cluster.with("job", "kube-apiserver", "instance", "10.128.0." + (2 + index) + ":443");
    server.process().with("name", "admission").gauge("workqueue_depth", 3);
    for (int resource = 0; resource < resources; resource++) {
      for (String verb : List.of("GET", "LIST", "POST", "PATCH", "DELETE")) {
        double requests = 20 + resource * 31 % 200;
        Exporter route =
            server
                .with("component", "apiserver", "group", "group" + resource / 6 + ".example")
                .with("version", "v1", "resource", "kinds" + resource, "verb", verb)
                .with(
                    "scope",
                    !verb.equals("LIST") ? "resource" : resource % 2 == 0 ? "namespace" : "cluster")
                .histogram("apiserver_request_sli_duration_seconds", API_BOUNDS, 0.2, requests)
                .counter("apiserver_request_duration_seconds_count", requests)
                .seconds("apiserver_request_duration_seconds_sum", 0.2 * requests);
        route.with("code", "200").counter("apiserver_request_total", requests);
        route.with("code", "409").counter("apiserver_request_total", requests / 30);
        route.with("code", "503").counter("apiserver_request_total", requests / 150);
      }
    }
  }

  private static void addDns(Exporter cluster, int index) {
    Exporter dns =
        cluster
            .with("job", "coredns", "instance", "10.48.1." + (5 + index) + ":9153")
            .process()
            .with("server", "dns://:53", "zone", ".")
            .histogram("coredns_dns_request_duration_seconds", SHORT_BOUNDS, 0.01, 9000)
            .counter("coredns_cache_misses_total", 2000);
    dns.with("type", "success")
        .gauge("coredns_cache_entries", 800)
        .counter("coredns_cache_hits_total", 7000);
    for (String code : List.of("NOERROR", "NXDOMAIN", "SERVFAIL")) {
      dns.with("rcode", code)
          .counter("coredns_dns_responses_total", code.equals("SERVFAIL") ? 5 : 4500);
    }
    String sizes = "100 200 300 400 511 1023 2047 4095";
    dns.with("proto", "udp")
        .histogram("coredns_dns_request_size_bytes", sizes, 70, 9000)
        .histogram("coredns_dns_response_size_bytes", sizes, 160, 9000)
        .with("type", "A")
        .counter("coredns_dns_requests_total", 9000);
  }
}
