package io.asap.server.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.server.api.Reply;
import io.asap.server.audit.Auditor;
import io.asap.server.observe.RequestTimes;
import io.asap.server.planning.PlanDescription;
import io.asap.server.planning.Replanner;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Executor;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The server's page, and the two routes from which it gets all its data. */
record PageApi(
    Replanner replanner, RequestTimes times, @Nullable Auditor auditor, Executor background) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The page takes a token, so no other site may frame it. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "Cache-Control", "no-store",
          "Content-Security-Policy", "frame-ancestors 'none'",
          "X-Content-Type-Options", "nosniff");

  /** The audit is null if there is no upstream. */
  private record Measured(
      String plan, RequestTimes.Summary requests, Auditor.@Nullable Findings audit) {}

  /**
   * The page holds no data, so it also serves as the body of a 401, and then asks for the token.
   */
  static Reply html(String page, boolean authorized) {
    return reply(
        authorized ? HttpStatus.OK_200 : HttpStatus.UNAUTHORIZED_401,
        "text/html; charset=utf-8",
        page);
  }

  /** Answers 202 with the progress, until the plan is described. */
  Reply plan() {
    PlanDescription page = replanner.chosen().page();
    String progress = page.progress();
    return page.poll(background)
        .map(json -> reply(HttpStatus.OK_200, Reply.JSON, json).with("X-Asap-Plan", page.id()))
        .orElseGet(() -> json(HttpStatus.ACCEPTED_202, Map.of("progress", progress)));
  }

  Reply measured() {
    return json(
        HttpStatus.OK_200,
        new Measured(
            replanner.chosen().page().id(),
            times.summary(),
            auditor == null ? null : auditor.findings()));
  }

  private static Reply json(int status, Object value) {
    try {
      return reply(status, Reply.JSON, JSON.writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Reply reply(int status, String type, String text) {
    return new Reply(status, type, text.getBytes(StandardCharsets.UTF_8), HEADERS);
  }
}
