package io.asap.series;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Interner;
import io.asap.binary.Decoder;
import io.asap.binary.LabelSet;
import java.io.InputStream;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** An immutable label set, sorted by name. A label with an empty value is the same as none. */
@API(status = API.Status.STABLE)
public final class Labels extends AbstractMap<String, String>
    implements LabelSet, Comparable<Labels> {
  /** The label that holds a metric's name. */
  public static final String NAME = "__name__";

  /** The labels that tell of a metric and not of one of its series. */
  @API(status = API.Status.INTERNAL)
  public static final ImmutableSet<String> METADATA = ImmutableSet.of(NAME, "__type__", "__unit__");

  @API(status = API.Status.INTERNAL)
  public static final Labels EMPTY = new Labels(new String[0]);

  /** Names and values in turn. */
  private final String[] pairs;

  private final int hash;
  private final int strongHash;

  private Labels(String[] pairs) {
    this.pairs = pairs;
    int sum = 0;
    long mixed = 0;
    for (int i = 0; i < pairs.length; i += 2) {
      int name = pairs[i].hashCode();
      int value = pairs[i + 1].hashCode();
      sum += name ^ value;
      mixed =
          (Long.rotateLeft(mixed, 29) + ((long) name << Integer.SIZE) + value)
              * 0x9e3779b97f4a7c15L;
    }
    this.hash = sum;
    this.strongHash = Long.hashCode(mixed);
  }

  public static Labels copyOf(Map<String, String> labels) {
    if (labels instanceof Labels same) {
      return same;
    }
    List<String> pairs = new ArrayList<>();
    new TreeMap<>(labels)
        .forEach(
            (name, value) -> {
              if (!value.isEmpty()) {
                pairs.add(name);
                pairs.add(value);
              }
            });
    return new Labels(pairs.toArray(String[]::new));
  }

  /** Returns the labels given as names and values in turn. */
  public static Labels of(String... pairs) {
    checkArgument(pairs.length % 2 == 0, "a label has no value");
    boolean isCanonical = true;
    for (int i = 0; i < pairs.length && isCanonical; i += 2) {
      isCanonical = !pairs[i + 1].isEmpty() && (i == 0 || pairs[i - 2].compareTo(pairs[i]) < 0);
    }
    if (isCanonical) {
      return new Labels(pairs.clone());
    }
    Map<String, String> labels = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      labels.put(pairs[i], pairs[i + 1]);
    }
    return copyOf(labels);
  }

  /** Returns the labels whose names pass a test. */
  @API(status = API.Status.INTERNAL)
  public Labels retain(Predicate<String> names) {
    String[] kept = new String[pairs.length];
    int length = 0;
    for (int i = 0; i < pairs.length; i += 2) {
      if (names.test(pairs[i])) {
        kept[length++] = pairs[i];
        kept[length++] = pairs[i + 1];
      }
    }
    return length == pairs.length ? this : new Labels(Arrays.copyOf(kept, length));
  }

  /** Returns these labels with one set, or removed if the value is empty. */
  public Labels with(String name, String value) {
    int from = 0;
    while (from < pairs.length && pairs[from].compareTo(name) < 0) {
      from += 2;
    }
    int to = from < pairs.length && pairs[from].equals(name) ? from + 2 : from;
    int added = value.isEmpty() ? 0 : 2;
    String[] changed = Arrays.copyOf(pairs, pairs.length - (to - from) + added);
    System.arraycopy(pairs, to, changed, from + added, pairs.length - to);
    if (added > 0) {
      changed[from] = name;
      changed[from + 1] = value;
    }
    return new Labels(changed);
  }

  /**
   * Returns a hash for tables of many series. {@link #hashCode} must be that of a {@code Map},
   * which takes few values on regular labels such as {@code pod-1, /p/1}.
   */
  @API(status = API.Status.INTERNAL)
  public int strongHash() {
    return strongHash;
  }

  @Override
  public @Nullable String get(@Nullable Object name) {
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i].equals(name)) {
        return pairs[i + 1];
      }
    }
    return null;
  }

  /** Returns the name of the label at a position in the order of names. */
  @API(status = API.Status.INTERNAL)
  public String name(int index) {
    return pairs[2 * index];
  }

  /** Returns the value of the label at a position in the order of names. */
  @API(status = API.Status.INTERNAL)
  public String value(int index) {
    return pairs[2 * index + 1];
  }

  /** Returns a decoder that reads label sets as this class. */
  @API(status = API.Status.INTERNAL)
  public static Decoder decoder(InputStream stream, Interner<Object> shared) {
    return new Decoder(stream, shared, Labels::copyOf);
  }

  @Override
  public int size() {
    return pairs.length / 2;
  }

  @Override
  public Set<Map.Entry<String, String>> entrySet() {
    ImmutableSet.Builder<Map.Entry<String, String>> entries = ImmutableSet.builder();
    for (int i = 0; i < pairs.length; i += 2) {
      entries.add(Map.entry(pairs[i], pairs[i + 1]));
    }
    return entries.build();
  }

  @Override
  public int compareTo(Labels other) {
    return Arrays.compare(pairs, other.pairs);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Labels labels
        ? this == labels || (strongHash == labels.strongHash && Arrays.equals(pairs, labels.pairs))
        : super.equals(other);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Writes the labels as PromQL does: {@code {job="api", le="0.5"}}. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "{", "}");
    for (int i = 0; i < pairs.length; i += 2) {
      String value = pairs[i + 1].replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
      text.add(pairs[i] + "=\"" + value + "\"");
    }
    return text.toString();
  }
}
