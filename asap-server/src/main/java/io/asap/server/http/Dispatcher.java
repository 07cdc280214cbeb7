package io.asap.server.http;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Hands a request to the server's workload, unless it names a scratch one by its secret. */
final class Dispatcher extends Handler.Abstract {
  static final String HEADER = "X-Asap-Scratch";

  private final HttpHandler real;
  private final Map<String, HttpHandler> scratch = new ConcurrentHashMap<>();

  Dispatcher(HttpHandler real) {
    this.real = real;
  }

  /** Starts to serve a scratch workload, and returns its secret. */
  String add(HttpHandler front) {
    String secret = UUID.randomUUID().toString();
    scratch.put(secret, front);
    return secret;
  }

  void remove(String secret) {
    scratch.remove(secret);
  }

  /** A request for a scratch workload that has gone gets 404, and never reaches the real one. */
  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    String secret = request.getHeaders().get(HEADER);
    HttpHandler front = secret == null ? real : scratch.get(secret);
    if (front != null) {
      front.handle(request, response, callback);
    }
    return front != null;
  }
}
