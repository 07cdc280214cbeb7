package io.asap.input;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Parses YAML 1.2, and so JSON, with anchors and merge keys. A repeated key is an error. */
public final class Yaml {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_CHARACTERS = 32 << 20;
  private static final int MAX_VALUES = 5_000_000;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final Path file;
  private final PeekingIterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private long values;
  private int openAnchors;

  /** What an anchor names, and how many values that is with its own aliases written out. */
  private record Anchored(YamlValue.Content content, long values) {}

  private Yaml(Path file, String text) {
    this.file = file;
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setBufferSize(text.length() + 1)
            .build();
    // JSON may be indented with tabs, and has none inside its strings.
    String spaced = text.stripLeading().startsWith("{") ? text.replace('\t', ' ') : text;
    this.events = Iterators.peekingIterator(new Parse(settings).parseString(spaced).iterator());
  }

  /** Returns the documents of a file that are not empty. */
  public static List<YamlValue> parse(Path file, String text) {
    if (text.length() > MAX_CHARACTERS) {
      throw new InputException(file + ": holds more than 32 MiB of YAML or JSON; split it");
    }
    try {
      return new Yaml(file, text).documents();
    } catch (MarkedYamlEngineException e) {
      String context =
          e.getContext() == null || e.getContext().isEmpty() || e.getContextMark().isEmpty()
              ? ""
              : " (" + e.getContext() + " from line " + line(e.getContextMark()) + ")";
      String cure =
          text.indexOf('\u00A0') >= 0
              ? "the file has no-break spaces; replace them with plain ones"
              : "indent with spaces, and quote text that holds ': ' or starts with a symbol";
      // It has no cause, since that quotes the line, which may hold a password.
      throw new InputException(
          "%s:%d: invalid YAML: %s%s; %s"
              .formatted(file, line(e.getProblemMark()), e.getProblem().strip(), context, cure));
    } catch (ReaderException e) {
      throw new InputException(
          "%s:%d: invalid YAML: remove the control character U+%04X"
              .formatted(
                  file, TextFiles.lineAt(text, text.indexOf(e.getCodePoint())), e.getCodePoint()),
          e);
    } catch (YamlEngineException e) {
      throw new InputException(file + ": invalid YAML: " + e.getMessage(), e);
    }
  }

  private List<YamlValue> documents() {
    List<YamlValue> documents = new ArrayList<>();
    while (events.hasNext()) {
      if (requireNonNull(events.next()).getEventId() == Event.ID.DocumentStart) {
        documents.add(value(nextPlace(), "the file", 0));
      }
    }
    return documents.stream().filter(document -> !document.isAbsent()).toList();
  }

  private YamlValue value(String place, String name, int depth) {
    if (depth > MAX_DEPTH) {
      throw new InputException(place + ": nested more than " + MAX_DEPTH + " deep; flatten it");
    }
    NodeEvent event = (NodeEvent) requireNonNull(events.next());
    if (event instanceof AliasEvent alias) {
      String anchor = alias.getAlias().getValue();
      Anchored anchored = anchors.get(anchor);
      if (anchored == null) {
        throw new InputException(
            "%s: no anchor &%s comes before this; define it, or quote text that starts with *"
                .formatted(place, anchor));
      }
      count(anchored.values, place);
      return new YamlValue(place, name, anchored.content);
    }
    long before = values;
    count(1, place);
    int anchor = event.getAnchor().isPresent() ? 1 : 0;
    openAnchors += anchor;
    YamlValue.Extent extent =
        openAnchors > 0
            ? null
            : new YamlValue.Extent(index(event.getStartMark()), index(event.getEndMark()));
    YamlValue.Content content;
    if (event instanceof ScalarEvent scalar) {
      content =
          scalar.isPlain() && NULLS.contains(scalar.getValue())
              ? new YamlValue.Absent()
              : new YamlValue.Scalar(scalar.getValue());
    } else {
      content =
          event.getEventId() == Event.ID.MappingStart ? mapping(depth) : sequence(name, depth);
    }
    event
        .getAnchor()
        .ifPresent(it -> anchors.put(it.getValue(), new Anchored(content, values - before)));
    openAnchors -= anchor;
    return new YamlValue(place, name, content, extent);
  }

  private void count(long more, String place) {
    values += more;
    if (values > MAX_VALUES) {
      throw new InputException(
          "%s: with aliases written out, the file has more than %d values; split it"
              .formatted(place, MAX_VALUES));
    }
  }

  private YamlValue.Content sequence(String name, int depth) {
    ImmutableList.Builder<YamlValue> items = ImmutableList.builder();
    while (!skip(Event.ID.SequenceEnd)) {
      items.add(value(nextPlace(), "an entry of " + name, depth + 1));
    }
    return new YamlValue.Sequence(items.build());
  }

  private YamlValue.Content mapping(int depth) {
    Map<String, YamlValue> entries = new LinkedHashMap<>();
    List<YamlValue> merged = new ArrayList<>();
    while (!skip(Event.ID.MappingEnd)) {
      YamlValue keyValue = value(nextPlace(), "a key", depth + 1);
      String key = keyValue.isAbsent() ? "null" : keyValue.text();
      YamlValue value = value(keyValue.place(), "'" + key + "'", depth + 1);
      if (key.equals("<<")) {
        merged.addAll(value.items());
        continue;
      }
      YamlValue earlier = entries.putIfAbsent(key, value);
      if (earlier != null) {
        throw value.fault("'" + key + "' is already given at " + earlier.place() + "; keep one");
      }
    }
    merged.forEach(base -> base.entries().forEach(entries::putIfAbsent));
    return new YamlValue.Mapping(ImmutableMap.copyOf(entries));
  }

  private boolean skip(Event.ID id) {
    boolean found = requireNonNull(events.peek()).getEventId() == id;
    if (found) {
      events.next();
    }
    return found;
  }

  private String nextPlace() {
    return file + ":" + line(requireNonNull(events.peek()).getStartMark());
  }

  private static int index(Optional<Mark> mark) {
    return mark.orElseThrow().getIndex();
  }

  private static int line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1;
  }
}
