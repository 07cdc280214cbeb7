package io.asap.input;

import io.asap.workload.InputException;
import java.net.URI;
import java.net.URISyntaxException;

/** Reads the addresses of servers. */
public final class Urls {
  private static final String CURE =
      "this is not the URL of a server; write it as http://localhost:9090";

  private Urls() {}

  /** Parses an HTTP or HTTPS URL. An error never repeats it, because it may hold a password. */
  public static URI ofServer(String text) {
    try {
      URI url = new URI(text.strip());
      if (!String.valueOf(url.getScheme()).matches("https?")
          || url.getHost() == null
          || url.getPort() > 65_535
          || url.getQuery() != null) {
        throw new InputException(CURE);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new InputException(CURE + " (" + e.getReason() + ")");
    }
  }
}
