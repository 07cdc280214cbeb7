package io.asap.server.upstream;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.time.Durations;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.StringRequestContent;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/** The Prometheus that has the history. No header of a client is passed on to it. */
public final class Upstream {
  static final String PATH = "upstream";

  /** Well below the server's threads, so that a slow upstream cannot take them all. */
  private static final int MAX_CALLS = 64;

  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private final HttpClient client;
  private final String base;
  private final @Nullable String authorization;
  private final ServerOptions.Limits limits;

  public Upstream(URI uri, HttpClient client, ServerOptions.Limits limits) {
    this.client = client;
    this.limits = limits;
    String authority = uri.getRawAuthority();
    this.base =
        uri.getScheme()
            + "://"
            + authority.substring(authority.lastIndexOf('@') + 1)
            + CharMatcher.is('/').trimTrailingFrom(uri.getRawPath());
    String user = uri.getUserInfo();
    this.authorization =
        user == null
            ? null
            : "Basic " + Base64.getEncoder().encodeToString(user.getBytes(StandardCharsets.UTF_8));
    client.setFollowRedirects(false);
    client.setIdleTimeout(limits.queryMillis() + 1000);
  }

  /** Returns the upstream's own reply to a call, whatever its status. */
  public Reply pass(Call call) {
    Request request = client.newRequest(base + call.route());
    if (call.posted()) {
      request.method(HttpMethod.POST).body(new StringRequestContent(Call.FORM, call.form()));
    } else {
      call.parameters().forEach(request::param);
    }
    long millis = Math.min(limits.queryMillis(), call.millis("timeout", Long.MAX_VALUE));
    return send(request, millis).withPath(PATH);
  }

  Reply read(byte[] readRequest) {
    return send(
        client
            .newRequest(base + "/api/v1/read")
            .method(HttpMethod.POST)
            .headers(
                headers ->
                    headers
                        .put(HttpHeader.CONTENT_ENCODING, RemoteProtocol.ENCODING)
                        .put("X-Prometheus-Remote-Read-Version", "0.1.0"))
            .body(new BytesRequestContent(RemoteProtocol.CONTENT_TYPE, readRequest)),
        limits.queryMillis());
  }

  private Reply send(Request request, long millis) {
    if (!calls.tryAcquire()) {
      throw ApiException.unavailable("too many requests wait for the upstream " + base);
    }
    try {
      if (authorization != null) {
        request.headers(headers -> headers.put(HttpHeader.AUTHORIZATION, authorization));
      }
      request.timeout(millis, TimeUnit.MILLISECONDS);
      ContentResponse response =
          new CompletableResponseListener(request, limits.decompressedBytes()).send().get();
      String type = response.getHeaders().get(HttpHeader.CONTENT_TYPE);
      return new Reply(
          response.getStatus(), type == null ? Reply.JSON : type, response.getContent(), null);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof TimeoutException) {
        throw ApiException.timeout(
            "the upstream " + base + " gave no answer in " + Durations.format(millis));
      } else if (cause instanceof IllegalArgumentException) {
        throw ApiException.unanswerable(
            "the upstream's answer is too large; ask for less, or raise --max-decompressed");
      }
      throw ApiException.unavailable(
          "the upstream %s cannot be reached: %.100s".formatted(base, cause.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw ApiException.unavailable("the server is stopping");
    } finally {
      calls.release();
    }
  }
}
