package io.asap.server.http;

import com.google.common.collect.Iterables;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.query.LabelApi;
import io.asap.server.query.QueryApi;
import io.asap.server.upstream.Upstream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.URIUtil;
import org.jspecify.annotations.Nullable;

/** The routes that read. */
final class Routes {
  static final String API = "/api/v1/";

  private static final Pattern LABEL_VALUES = Pattern.compile(API + "label/([^/]+)/values");
  private static final Pattern ESCAPE = Pattern.compile("__|_(\\p{XDigit}{1,5})_");

  /** Grafana picks the API's features by this version. */
  private static final String BUILD_INFO =
      "{\"application\":\"asap\",\"version\":\"3.0.0\",\"revision\":\"\",\"branch\":\"\","
          + "\"buildUser\":\"\",\"buildDate\":\"\",\"goVersion\":\"\"}";

  /** What only a Prometheus knows, with what is true of a server that has none behind it. */
  private static final Map<String, String> PASSED_ON =
      Map.of(
          "metadata", "{}",
          "rules", "{\"groups\":[]}",
          "alerts", "{\"alerts\":[]}",
          "query_exemplars", "[]",
          "targets", "{\"activeTargets\":[],\"droppedTargets\":[]}",
          "targets/metadata", "[]",
          "alertmanagers", "{\"activeAlertmanagers\":[],\"droppedAlertmanagers\":[]}");

  /**
   * Listed one by one, so that nothing that changes the upstream or shows its secrets is passed.
   */
  private static final List<String> UPSTREAM_ONLY =
      List.of("format_query", "parse_query", "status/runtimeinfo", "status/tsdb");

  private final Map<String, Function<Call, Reply>> routes = new HashMap<>();
  private final LabelApi labels;

  Routes(
      QueryApi queries,
      LabelApi labels,
      @Nullable Upstream upstream,
      Supplier<String> metrics,
      Supplier<String> plan) {
    this.labels = labels;
    routes.put("/", call -> ok("text/html; charset=utf-8", plan.get()));
    routes.put("/metrics", call -> metrics(metrics.get()));
    routes.put(API + "query", queries::instant);
    routes.put(API + "query_range", queries::range);
    routes.put(API + "series", labels::series);
    routes.put(API + "labels", labels::names);
    routes.put(API + "status/buildinfo", constant(BUILD_INFO));
    if (upstream == null) {
      PASSED_ON.forEach((route, data) -> routes.put(API + route, constant(data)));
    } else {
      Iterables.concat(PASSED_ON.keySet(), UPSTREAM_ONLY)
          .forEach(route -> routes.put(API + route, upstream::pass));
    }
  }

  Function<Call, Reply> find(String route) {
    Function<Call, Reply> found = routes.get(route);
    if (found != null) {
      return found;
    }
    Matcher label = LABEL_VALUES.matcher(route);
    if (!label.matches()) {
      throw new ApiException(HttpStatus.NOT_FOUND_404, "not_found", "there is no route " + route);
    }
    String name = unescape(URIUtil.decodePath(label.group(1)));
    // Prometheus takes this one route by GET alone.
    return call -> labels.values(new Call(route, false, call.form(), call.parameters()), name);
  }

  /** Reads {@code U__http_2e_status} as {@code http.status}, the way clients put it in a route. */
  private static String unescape(String name) {
    if (!name.startsWith("U__")) {
      return name;
    }
    return ESCAPE
        .matcher(name.substring("U__".length()))
        .replaceAll(
            escape ->
                escape.group(1) == null
                    ? "_"
                    : Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  private static Function<Call, Reply> constant(String data) {
    return call -> Reply.success(json -> json.writeRawValue(data));
  }

  private static Reply metrics(String text) {
    return ok("text/plain; version=0.0.4; charset=utf-8", text);
  }

  private static Reply ok(String type, String text) {
    return new Reply(HttpStatus.OK_200, type, text.getBytes(StandardCharsets.UTF_8), null);
  }
}
