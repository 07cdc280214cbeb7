package io.asap.importer;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import io.asap.input.Urls;
import io.asap.time.Durations;
import io.asap.workload.InputException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A client of Prometheus's HTTP API. Its messages never show the URL's password. */
final class PrometheusApi {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String base;
  private final @Nullable String credentials;
  private final Duration timeout;

  PrometheusApi(String url, Duration timeout) {
    URI uri = Urls.ofServer(url);
    this.base =
        uri.getScheme()
            + "://"
            + uri.getRawAuthority().replaceFirst(".*@", "")
            + uri.getRawPath().replaceFirst("(/api/v1)?/*$", "");
    this.credentials = uri.getUserInfo();
    this.timeout = timeout;
  }

  /** Returns the series of an instant query's answer. */
  JsonNode query(String promql) {
    return get("query", Map.of("query", promql)).path("result");
  }

  /** Returns the data of a successful answer. */
  JsonNode get(String endpoint, Map<String, String> parameters) {
    String url = base + "/api/v1/" + endpoint;
    String form =
        parameters.entrySet().stream()
            .map(entry -> encode(entry.getKey()) + "=" + encode(entry.getValue()))
            .collect(joining("&"));
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + "?" + form));
    if (credentials != null) {
      request.header(
          "Authorization",
          "Basic "
              + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8)));
    }
    try {
      return data(send(request.build()));
    } catch (InputException e) {
      throw e.at(url);
    }
  }

  /** A request's own timeout ends with the headers, so the whole exchange is timed here. */
  private HttpResponse<String> send(HttpRequest request) {
    CompletableFuture<HttpResponse<String>> response =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    try {
      return response.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new InputException(
          "no answer within "
              + Durations.format(timeout.toMillis())
              + "; check the server and its load",
          e);
    } catch (ExecutionException e) {
      String cause =
          e.getCause() instanceof ConnectException
              ? "cannot connect"
              : "the request failed (" + e.getCause() + ")";
      throw new InputException(cause + "; check that Prometheus is running there", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InputException("interrupted while waiting for the server", e);
    } finally {
      response.cancel(true);
    }
  }

  private static JsonNode data(HttpResponse<String> response) {
    int status = response.statusCode();
    if (status == 401 || status == 403) {
      throw new InputException(
          "HTTP " + status + ", access denied; give the URL as https://USER:PASSWORD@HOST");
    } else if (status / 100 == 3) {
      throw new InputException(
          "HTTP %d redirects to %s; give the URL of the server itself"
              .formatted(status, response.headers().firstValue("Location").orElse("nowhere")));
    }
    String foreign =
        "HTTP " + status + ", and not an answer of Prometheus's API; check the URL's port and path";
    try {
      JsonNode body = JSON.readTree(response.body());
      if (body.path("status").asText().equals("error")) {
        throw new InputException(
            "the server refused: " + Ascii.truncate(body.path("error").asText(), 300, "..."));
      } else if (!body.path("status").asText().equals("success") || !body.has("data")) {
        throw new InputException(foreign);
      }
      return body.path("data");
    } catch (JsonProcessingException e) {
      throw new InputException(foreign, e);
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }
}
