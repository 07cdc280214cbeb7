package io.asap.bench.cluster;

import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;

/** A query, and the form that asks it. */
record ClusterQuery(String query, String route, String form) {
  static ClusterQuery instant(String query, long time) {
    return new ClusterQuery(query, "/api/v1/query", encode(query) + "&time=" + seconds(time));
  }

  static ClusterQuery range(String query, long start, long end, long step) {
    return new ClusterQuery(
        query,
        "/api/v1/query_range",
        "%s&start=%s&end=%s&step=%s"
            .formatted(encode(query), seconds(start), seconds(end), seconds(step)));
  }

  private static String encode(String query) {
    return "query=" + URLEncoder.encode(query, StandardCharsets.UTF_8);
  }

  private static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
  }
}
