package io.asap.tests.serve;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy before a Prometheus, which wants some headers and may lack remote read. */
final class Gateway implements AutoCloseable {
  final Map<String, String> required = new ConcurrentHashMap<>();
  volatile boolean hasRemoteRead = true;

  /** While it is closed, the routes that tell of the server do not answer. */
  volatile CountDownLatch status = new CountDownLatch(0);

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final Api behind;

  Gateway(Api behind) throws IOException {
    this.behind = behind;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::forward);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      String route = exchange.getRequestURI().toString();
      byte[] body = exchange.getRequestBody().readAllBytes();
      exchange.getResponseHeaders().set("Connection", "close");
      if (!required.entrySet().stream()
          .allMatch(
              header ->
                  header
                      .getValue()
                      .equals(exchange.getRequestHeaders().getFirst(header.getKey())))) {
        exchange.sendResponseHeaders(401, -1);
        return;
      } else if (!hasRemoteRead && route.equals("/api/v1/read")) {
        exchange.sendResponseHeaders(400, -1);
        return;
      } else if (route.contains("/status/")) {
        status.await();
      }
      HttpRequest.Builder request =
          behind
              .request(route)
              .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
      exchange
          .getRequestHeaders()
          .getOrDefault("Content-Type", List.of())
          .forEach(type -> request.header("Content-Type", type));
      HttpResponse<byte[]> response =
          client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      exchange.sendResponseHeaders(response.statusCode(), response.body().length);
      exchange.getResponseBody().write(response.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
