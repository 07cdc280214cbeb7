package io.asap.page;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.text.StringSubstitutor;

/** The HTML that shows {@link PlanData}, with its style and scripts in it. */
public final class PlanPage {
  private static final List<String> SCRIPTS =
      List.of(
          "data.js", "text.js", "graph.js", "details.js", "measured.js", "server.js", "page.js");

  private PlanPage() {}

  /** Returns the page of a plan, which loads nothing else. */
  public static String of(String data) {
    // Within a script element, only this character can start markup.
    return fill(data.replace("<", "\\u003c"), "'none'");
  }

  /** Returns a server's page. It holds no data, and asks the server that it came from. */
  public static String served() {
    return fill("null", "'self'");
  }

  private static String fill(String data, String mayConnectTo) {
    String style = resource("page.css");
    String script = SCRIPTS.stream().map(PlanPage::resource).collect(Collectors.joining("\n"));
    return new StringSubstitutor(
            Map.of(
                "style", style,
                "styleHash", hash(style),
                "script", script,
                "scriptHash", hash(script),
                "mayConnectTo", mayConnectTo,
                "data", data))
        .setDisableSubstitutionInValues(true)
        .replace(resource("page.html"));
  }

  /** A browser hashes a script with its line ends made alike. */
  private static String resource(String name) {
    try {
      return Resources.toString(Resources.getResource(PlanPage.class, name), StandardCharsets.UTF_8)
          .replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(String text) {
    return Base64.getEncoder()
        .encodeToString(Hashing.sha256().hashString(text, StandardCharsets.UTF_8).asBytes());
  }
}
