package io.asap.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.asap.workload.InputException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A JDBC URL, which may hold a password. PostgreSQL's driver logs a URL that it cannot parse, so it
 * gets the parameters apart from the address.
 */
record DatabaseUrl(String address, Map<String, String> parameters) {
  /** It leaves no room for a misplaced password, as in {@code //user:password@host}. */
  private static final Pattern ADDRESS =
      Pattern.compile(
          "jdbc:postgresql:(//?|[^/@=]*|//([^/@=:,]*|\\[[^/@=]*])(:\\d+)?(,[^/@=]*)?/[^/=]*)");

  private static final Pattern PASSWORD =
      Pattern.compile(
          "(?i)(?:password|pwd|token|secret)\\s*=\\s*([^;&]+)|//[^/:@]*:([^@]+)@|:[^/:@]+/([^/@]+)@");

  static boolean isPostgresql(String url) {
    return url.startsWith("jdbc:postgresql:");
  }

  /** Parses a URL. An error never repeats a part of it. */
  static DatabaseUrl parse(String url) {
    if (!isPostgresql(url)) {
      return new DatabaseUrl(url, Map.of());
    }
    List<String> parts = Splitter.on('?').limit(2).splitToList(url);
    String address = parts.get(0);
    if (!ADDRESS.matcher(address).matches()) {
      throw new InputException(
          "the url is malformed; write it as jdbc:postgresql://HOST:PORT/DATABASE?KEY=VALUE, with no password before the '?'");
    }
    Map<String, String> parameters = new HashMap<>();
    for (String pair :
        Splitter.on('&').omitEmptyStrings().split(parts.size() > 1 ? parts.get(1) : "")) {
      List<String> sides = Splitter.on('=').limit(2).splitToList(pair);
      try {
        parameters.put(
            sides.get(0), URLDecoder.decode(sides.size() > 1 ? sides.get(1) : "", UTF_8));
      } catch (IllegalArgumentException e) {
        throw new InputException("a parameter of the url has a bare %; write it as %25");
      }
    }
    return new DatabaseUrl(address, parameters);
  }

  /** Returns a driver's message without the URL, and without what in it looks like a password. */
  static String hide(String url, String message) {
    String hidden = message.replace(url, "the url");
    for (MatchResult found : PASSWORD.matcher(url).results().toList()) {
      for (int group = 1; group <= found.groupCount(); group++) {
        hidden = found.group(group) == null ? hidden : hidden.replace(found.group(group), "***");
      }
    }
    return hidden;
  }

  @Override
  public String toString() {
    return "a JDBC URL";
  }
}
