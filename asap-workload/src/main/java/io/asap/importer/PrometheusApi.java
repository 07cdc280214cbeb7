package io.asap.importer;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.asap.input.ServerAccess;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.StringRequestContent;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** A client of Prometheus's HTTP API. Its messages never show the URL's password. */
public final class PrometheusApi {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_ANSWER_BYTES = 256 << 20;

  /** Proxies refuse long URLs, so a longer form goes in the body. */
  private static final int MAX_URL_FORM = 2000;

  private final ServerAccess server;
  private final Duration timeout;

  /** The data of an answer, or why the server would not or could not compute it. */
  public record Outcome(JsonNode data, Optional<String> refusal) {}

  public PrometheusApi(ServerAccess server, Duration timeout) {
    this.server = server;
    this.timeout = timeout;
  }

  /** Returns the series of an instant query's answer. */
  JsonNode query(String promql) {
    return get("query", Map.of("query", promql)).path("result");
  }

  /** Returns the data of a successful answer. */
  public JsonNode get(String endpoint, Map<String, String> parameters) {
    Outcome outcome = ask(endpoint, parameters);
    if (outcome.refusal.isPresent()) {
      throw new InputException("the server refused: " + outcome.refusal.get())
          .at(server + "/api/v1/" + endpoint);
    }
    return outcome.data;
  }

  /**
   * Asks a route that only reads.
   *
   * @throws InputException if the server does not answer as Prometheus does
   */
  public Outcome ask(String endpoint, Map<String, String> parameters) {
    String url = server + "/api/v1/" + endpoint;
    String form =
        parameters.entrySet().stream()
            .map(entry -> encode(entry.getKey()) + "=" + encode(entry.getValue()))
            .collect(joining("&"));
    try {
      return outcome(send(url, form));
    } catch (InputException e) {
      throw e.at(url);
    }
  }

  private ContentResponse send(String url, String form) {
    try (HttpClient client = new HttpClient()) {
      SslContextFactory.Client tls = new SslContextFactory.Client();
      tls.setSslContext(SSLContext.getDefault());
      client.setSslContextFactory(tls);
      client.setIdleTimeout(0);
      client.start();
      // A redirect and a demand for a password are reported, not followed.
      client.getProtocolHandlers().clear();
      Request request =
          form.length() <= MAX_URL_FORM
              ? client.newRequest(URI.create(url + "?" + form))
              : client
                  .newRequest(URI.create(url))
                  .method(HttpMethod.POST)
                  .body(new StringRequestContent("application/x-www-form-urlencoded", form));
      request.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
      request.headers(headers -> server.headers().forEach(headers::put));
      return new CompletableResponseListener(request, MAX_ANSWER_BYTES).send().get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InputException("interrupted while waiting for the server", e);
    } catch (Exception e) {
      throw new InputException(advice(Throwables.getRootCause(e)), e);
    }
  }

  private String advice(Throwable cause) {
    if (cause instanceof TimeoutException) {
      return "no answer within %s; check the server and its load"
          .formatted(Durations.format(timeout.toMillis()));
    }
    boolean unreachable =
        cause instanceof ConnectException || cause instanceof UnknownHostException;
    return (unreachable ? "cannot connect" : "the request failed (" + cause + ")")
        + "; check that Prometheus is running there";
  }

  private static Outcome outcome(ContentResponse response) {
    int status = response.getStatus();
    if (status == 401 || status == 403) {
      throw new InputException(ServerAccess.adviceOnDenial(status));
    } else if (status / 100 == 3) {
      throw new InputException(
          "HTTP %d redirects to %s; give the URL of the server itself"
              .formatted(
                  status,
                  Objects.toString(response.getHeaders().get(HttpHeader.LOCATION), "nowhere")));
    }
    String foreign =
        "HTTP " + status + ", and not an answer of Prometheus's API; check the URL's port and path";
    try {
      JsonNode body = JSON.readTree(response.getContentAsString());
      if (body.path("status").asText().equals("error")) {
        return new Outcome(
            body.path("data"),
            Optional.of(Ascii.truncate(body.path("error").asText(), 300, "...")));
      } else if (!body.path("status").asText().equals("success") || !body.has("data")) {
        throw new InputException(foreign);
      }
      return new Outcome(body.path("data"), Optional.empty());
    } catch (JsonProcessingException e) {
      throw new InputException(foreign, e);
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }
}
