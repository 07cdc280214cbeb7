package io.asap.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.asap.workload.InputException;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The address of a Prometheus, and the headers that it wants. Its text shows no secret. */
public final class ServerAccess {
  private static final String AUTHORIZATION = "Authorization";
  private static final Pattern NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  private final URI url;
  private final Map<String, Supplier<String>> headers =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private ServerAccess(URI url) {
    this.url = url;
  }

  /** Reads a URL, in which a user and a password stand for basic authentication. */
  public static ServerAccess of(String text) {
    ServerAccess access = new ServerAccess(Urls.ofServer(text));
    String user = access.url.getUserInfo();
    return user == null
        ? access
        : access.withHeader(AUTHORIZATION, () -> basic(user.contains(":") ? user : user + ":"));
  }

  /** Adds a header, whose value is asked for anew with each request. */
  public ServerAccess withHeader(String name, Supplier<String> value) {
    if (!NAME.matcher(name).matches()) {
      throw new InputException("a header's name has only letters, digits and hyphens");
    }
    ServerAccess more = new ServerAccess(url);
    more.headers.putAll(headers);
    more.headers.put(name, value);
    more.headers();
    return more;
  }

  public ServerAccess withToken(Supplier<String> token) {
    return withHeader(AUTHORIZATION, () -> "Bearer " + token.get());
  }

  public ServerAccess withPassword(Supplier<String> password) {
    String user = url.getUserInfo();
    if (user == null) {
      throw new InputException("a password needs a user; write the URL as https://USER@HOST");
    }
    return withHeader(
        AUTHORIZATION, () -> basic(user.replaceFirst(":.*", "") + ":" + password.get()));
  }

  private static String basic(String credentials) {
    return "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
  }

  public Map<String, String> headers() {
    Map<String, String> values = ImmutableMap.copyOf(Maps.transformValues(headers, Supplier::get));
    values.forEach(
        (name, value) -> {
          if (CharMatcher.javaIsoControl().matchesAnyOf(value)) {
            throw new InputException("the value of the header " + name + " must be one line");
          }
        });
    return values;
  }

  /** Returns the URL to which a route such as {@code /api/v1/query} is added. */
  @Override
  public String toString() {
    return url.getScheme()
        + "://"
        + url.getRawAuthority().replaceFirst(".*@", "")
        + url.getRawPath().replaceFirst("(/api/v1)?/*$", "");
  }

  /** Returns what to do about a status of 401 or 403. */
  public static String adviceOnDenial(int status) {
    return "HTTP %d, access denied; give --upstream-token-file, --upstream-password-file or --upstream-header"
        .formatted(status);
  }
}
