package io.asap.sql;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Guesses which name a misspelled one stands for. */
public final class Spelling {
  private Spelling() {}

  public static Optional<String> nearest(String word, Collection<String> names) {
    return names.stream().min(Comparator.comparingInt(name -> distance(word, name)));
  }

  public static boolean resembles(String word, String name) {
    return distance(word, name) <= 1 + name.length() / 4;
  }

  public static int distance(String a, String b) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(a.toLowerCase(Locale.ROOT), b.toLowerCase(Locale.ROOT));
  }
}
