package io.asap.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;

/** Serves a fleet on loopback as its exporters would: a compressed page for each target. */
final class ScrapeTargets implements AutoCloseable {
  private final Sender sender;
  private final HttpServer server;

  /** By their paths, which are {@code /JOB/INSTANCE}. */
  private final Map<String, byte[]> pages = new ConcurrentHashMap<>();

  ScrapeTargets(Sender sender) throws IOException {
    this.sender = sender;
    advance();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  /** Moves all pages on by one interval. */
  void advance() throws IOException {
    Map<String, StringBuilder> texts = new TreeMap<>();
    sender.expose(
        (series, value) -> {
          Map<String, String> labels = new TreeMap<>(series.labels());
          texts
              .computeIfAbsent(
                  "/" + labels.remove("job") + "/" + labels.remove("instance"),
                  any -> new StringBuilder())
              .append(labels.remove("__name__"))
              .append(
                  labels.entrySet().stream()
                      .map(label -> label.getKey() + "=\"" + label.getValue() + '"')
                      .collect(joining(",", "{", "} ")))
              .append(value)
              .append('\n');
        });
    for (Map.Entry<String, StringBuilder> text : texts.entrySet()) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (OutputStream out = new GZIPOutputStream(bytes)) {
        out.write(text.getValue().toString().getBytes(UTF_8));
      }
      pages.put(text.getKey(), bytes.toByteArray());
    }
  }

  /** Returns the part of Prometheus's configuration that scrapes them. */
  String configuration() {
    return pages.keySet().stream()
        .sorted()
        .map(
            path -> {
              int slash = path.lastIndexOf('/');
              return "  - {targets: ['127.0.0.1:%d'], labels: {__metrics_path__: '%s', job: '%s', instance: '%s'}}\n"
                  .formatted(
                      server.getAddress().getPort(),
                      path,
                      path.substring(1, slash),
                      path.substring(slash + 1));
            })
        .collect(joining("", "scrape_configs:\n- job_name: fleet\n  static_configs:\n", ""));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] page = requireNonNull(pages.get(exchange.getRequestURI().getPath()));
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
      exchange.getResponseHeaders().set("Content-Encoding", "gzip");
      exchange.sendResponseHeaders(200, page.length);
      exchange.getResponseBody().write(page);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
