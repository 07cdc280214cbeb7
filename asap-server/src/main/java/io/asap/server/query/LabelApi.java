package io.asap.server.query;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import io.asap.engine.LiveWorkload;
import io.asap.promql.PromqlFrontend;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.LabelsJson;
import io.asap.server.api.Reply;
import io.asap.server.upstream.Upstream;
import io.asap.time.Interval;
import io.asap.workload.InputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The routes {@code series}, {@code labels} and {@code label/NAME/values}. */
public final class LabelApi {
  private final Supplier<ObjectMapper> mapper = Suppliers.memoize(ObjectMapper::new);
  private final Supplier<LiveWorkload> live;
  private final @Nullable Upstream upstream;

  private interface Writer<T> {
    void write(JsonGenerator json, T item) throws IOException;
  }

  public LabelApi(Supplier<LiveWorkload> live, @Nullable Upstream upstream) {
    this.live = live;
    this.upstream = upstream;
  }

  public Reply series(Call call) {
    if (!call.parameters().containsKey("match[]")) {
      throw Call.invalid("match[]", "give at least one selector");
    }
    return union(call, held(call), LabelsJson::read, Reply::writeLabels);
  }

  public Reply names(Call call) {
    return strings(call, held(call).flatMap(series -> series.keySet().stream()));
  }

  public Reply values(Call call, String name) {
    return strings(call, held(call).flatMap(series -> Stream.ofNullable(series.get(name))));
  }

  private Reply strings(Call call, Stream<String> held) {
    return union(call, held, JsonNode::asText, JsonGenerator::writeString);
  }

  private Stream<Labels> held(Call call) {
    List<List<LabelMatcher>> selectors = new ArrayList<>();
    for (String text : call.parameters().get("match[]")) {
      try {
        selectors.add(new PromqlFrontend().selector(text));
      } catch (InputException e) {
        throw Call.invalid("match[]", requireNonNull(e.getMessage()));
      }
    }
    Interval period = call.period();
    return selectors.isEmpty()
        ? live.get().series(List.of(), period).stream()
        : selectors.stream().flatMap(matchers -> live.get().series(matchers, period).stream());
  }

  /** Replies with what is held and what the upstream has, in order. */
  private <T extends Comparable<T>> Reply union(
      Call call, Stream<T> held, Function<JsonNode, T> reader, Writer<T> writer) {
    SortedSet<T> items = held.collect(Collectors.toCollection(TreeSet::new));
    Set<String> warnings = new LinkedHashSet<>();
    if (upstream != null) {
      try {
        Reply reply = upstream.pass(call);
        if (reply.status() != HttpStatus.OK_200) {
          throw ApiException.unavailable("it answers with status " + reply.status());
        }
        JsonNode document = mapper.get().readTree(reply.body());
        document.path("data").forEach(item -> items.add(reader.apply(item)));
        document.path("warnings").forEach(warning -> warnings.add(warning.asText()));
      } catch (ApiException | IOException e) {
        warnings.add("the upstream's history is left out: " + e.getMessage());
      }
    }
    List<T> shown = call.limited(List.copyOf(items), warnings);
    return Reply.success(
        json -> {
          json.writeStartArray();
          for (T item : shown) {
            writer.write(json, item);
          }
          json.writeEndArray();
        },
        warnings,
        List.of());
  }
}
