package io.asap.tests.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinksTest {
  private static final Pattern LINK = Pattern.compile("]\\(([\\w./-]*)(?:#([\\w-]+))?\\)");

  @ParameterizedTest
  @MethodSource("io.asap.tests.manual.Manual#pages")
  void everyLinkWithinTheProjectLeadsToAFileAndAHeading(Path page) {
    String prose = Manual.prose(page).replaceAll("`[^`\\n]*`", "");
    for (MatchResult link : LINK.matcher(prose).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).as("a link of %s", page).exists();
      if (link.group(2) != null) {
        assertThat(anchors(target)).as("%s in %s", link.group(), page).contains(link.group(2));
      }
    }
  }

  private static Stream<String> anchors(Path page) {
    return Manual.prose(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.replaceAll("[^\\w -]", "").strip().replace(' ', '-'))
        .map(anchor -> anchor.toLowerCase(Locale.ROOT));
  }
}
