package io.asap.series;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.asap.function.JavaFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.sql.type.ReturnTypes;
import org.jspecify.annotations.Nullable;

/** The functions that make or rewrite a label set. Names, patterns and templates are literals. */
public final class RelabelFunctions {
  /** {@code LABELS(name, value, ...)}: a constant label set. */
  public static final JavaFunction CONSTANT =
      new JavaFunction(
          "LABELS",
          call -> MetricTable.labelsType(call.getTypeFactory()),
          literals -> {
            Labels labels = Labels.of(texts(literals, 0).toArray(String[]::new));
            return arguments -> labels;
          });

  /** {@code LABEL_REPLACE(labels, target, template, source, pattern)}, as in PromQL. */
  public static final JavaFunction REPLACE =
      new JavaFunction("LABEL_REPLACE", ReturnTypes.ARG0, RelabelFunctions::replace);

  /** {@code LABEL_JOIN(labels, target, separator, source...)}, as in PromQL. */
  public static final JavaFunction JOIN =
      new JavaFunction("LABEL_JOIN", ReturnTypes.ARG0, RelabelFunctions::join);

  /** {@code COPY_LABELS(labels, other, name...)}: the named labels become those of the other. */
  public static final JavaFunction COPY =
      new JavaFunction("COPY_LABELS", ReturnTypes.ARG0, RelabelFunctions::copy);

  /** {@code VALUE_LABEL(labels, value, name)}: sets a label to the text of a number. */
  public static final JavaFunction FROM_VALUE =
      new JavaFunction("VALUE_LABEL", ReturnTypes.ARG0, RelabelFunctions::fromValue);

  /** In a template: {@code $$}, {@code $group} or <code>${group}</code>. */
  private static final Pattern REFERENCE =
      Pattern.compile("\\$(?:\\$|([\\pL\\p{Nd}_]+)|\\{([\\pL\\p{Nd}_]+)\\})");

  private RelabelFunctions() {}

  private static JavaFunction.Body replace(List<@Nullable Object> literals) {
    List<String> texts = texts(literals, 1);
    Pattern pattern = Pattern.compile(texts.get(3), Pattern.DOTALL);
    List<Function<Matcher, String>> template = template(texts.get(1), pattern);
    return arguments -> {
      Labels labels = labels(arguments[0]);
      Matcher match = pattern.matcher(valueOf(labels, texts.get(2)));
      return match.matches()
          ? labels.with(
              texts.get(0), template.stream().map(part -> part.apply(match)).collect(joining()))
          : labels;
    };
  }

  /** Splits a template into its parts. A group that is unknown or took no part is empty. */
  private static List<Function<Matcher, String>> template(String text, Pattern pattern) {
    Map<String, Integer> groups = new HashMap<>(pattern.namedGroups());
    for (int group = 0; group <= pattern.groupCount(); group++) {
      groups.put(Integer.toString(group), group);
    }
    List<Function<Matcher, String>> parts = new ArrayList<>();
    Matcher reference = REFERENCE.matcher(text);
    int position = 0;
    while (reference.find()) {
      String name = reference.group(1) != null ? reference.group(1) : reference.group(2);
      String before = text.substring(position, reference.start()) + (name == null ? "$" : "");
      parts.add(match -> before);
      Integer group = groups.get(name);
      if (group != null) {
        parts.add(match -> Objects.requireNonNullElse(match.group(group), ""));
      }
      position = reference.end();
    }
    String rest = text.substring(position);
    parts.add(match -> rest);
    return parts;
  }

  private static JavaFunction.Body join(List<@Nullable Object> literals) {
    List<String> texts = texts(literals, 1);
    return arguments -> {
      Labels labels = labels(arguments[0]);
      return labels.with(
          texts.get(0),
          texts.stream().skip(2).map(name -> valueOf(labels, name)).collect(joining(texts.get(1))));
    };
  }

  private static JavaFunction.Body copy(List<@Nullable Object> literals) {
    List<String> names = texts(literals, 2);
    return arguments -> {
      Labels labels = labels(arguments[0]);
      for (String name : names) {
        labels = labels.with(name, valueOf(labels(arguments[1]), name));
      }
      return labels;
    };
  }

  private static JavaFunction.Body fromValue(List<@Nullable Object> literals) {
    String name = texts(literals, 2).get(0);
    return arguments ->
        labels(arguments[0])
            .with(name, arguments[1] instanceof Double value ? FloatText.format(value) : "");
  }

  private static List<String> texts(List<@Nullable Object> literals, int first) {
    return literals.stream().skip(first).map(text -> (String) requireNonNull(text)).toList();
  }

  private static Labels labels(@Nullable Object argument) {
    return (Labels) requireNonNull(argument);
  }

  private static String valueOf(Labels labels, String name) {
    return Objects.requireNonNullElse(labels.get(name), "");
  }
}
