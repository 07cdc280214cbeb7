package io.asap.server.http;

import com.google.common.collect.Iterables;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import io.asap.server.ingest.Ingestion;
import io.asap.server.planning.Replanner;
import io.asap.server.query.LabelApi;
import io.asap.server.query.QueryApi;
import io.asap.server.upstream.Upstream;
import io.asap.workload.InputException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apiguardian.api.API;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.URIUtil;
import org.jspecify.annotations.Nullable;

/** The routes of a running plan, but for writes. */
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
      PageApi page,
      @Nullable Upstream upstream,
      Replanner replanner,
      Ingestion ingestion) {
    this.labels = labels;
    routes.put("/page/plan", call -> page.plan());
    routes.put("/page/measured", call -> page.measured());
    routes.put("/-/reload", call -> reload(call, replanner));
    routes.put(
        API + "asap/workload", call -> ok("application/yaml; charset=utf-8", replanner.observed()));
    routes.put(API + "admin/tsdb/snapshot", call -> snapshot(call, ingestion));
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

  private static void checkPosted(Call call) {
    if (!call.posted()) {
      throw new ApiException(HttpStatus.METHOD_NOT_ALLOWED_405, "bad_data", "use POST");
    }
  }

  private static Reply snapshot(Call call, Ingestion ingestion) {
    checkPosted(call);
    String name = ingestion.backup();
    return Reply.success(
        json -> {
          json.writeStartObject();
          json.writeStringField("name", name);
          json.writeEndObject();
        });
  }

  private static Reply reload(Call call, Replanner replanner) {
    checkPosted(call);
    try {
      replanner.reload();
      return Reply.text(HttpStatus.OK_200, "");
    } catch (InputException e) {
      // As Prometheus does.
      return Reply.text(
          HttpStatus.INTERNAL_SERVER_ERROR_500, "failed to reload: " + e.getMessage() + "\n");
    }
  }

  /** Returns whether the upstream can answer a route in this server's place. */
  static boolean isPassable(String route) {
    String name = route.startsWith(API) ? route.substring(API.length()) : "";
    return List.of("query", "query_range", "series", "labels", "status/buildinfo").contains(name)
        || PASSED_ON.containsKey(name)
        || UPSTREAM_ONLY.contains(name)
        || LABEL_VALUES.matcher(route).matches();
  }

  static Reply ok(String type, String text) {
    return new Reply(HttpStatus.OK_200, type, text.getBytes(StandardCharsets.UTF_8), Map.of());
  }
}
