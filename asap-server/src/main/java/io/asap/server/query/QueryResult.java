package io.asap.server.query;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.collect.Comparators;
import io.asap.accuracy.Guarantee;
import io.asap.engine.LiveAnswer;
import io.asap.promql.ResultType;
import io.asap.runtime.Membership;
import io.asap.series.FloatText;
import io.asap.series.Labels;
import io.asap.server.api.ApiException;
import io.asap.server.api.Call;
import io.asap.server.api.Reply;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Collects the answers of one request, and writes them as Prometheus does. */
public final class QueryResult {
  private static final int LABELS = 0;
  private static final int VALUE = 1;
  private static final int TIME = 2;

  private final ResultType type;
  private final long maxPoints;
  private final Map<Labels, Points> series = new LinkedHashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Set<Guarantee> guarantees = new LinkedHashSet<>();
  private final char[] buffer = new char[64];
  private LiveAnswer.Path path = LiveAnswer.Path.PLAN;
  private Membership membership = Membership.EXACT;
  private String string = "";
  private long points;

  private record Points(Labels labels, LongArrayList times, DoubleArrayList values) {
    Points(Labels labels) {
      this(labels, new LongArrayList(1), new DoubleArrayList(1));
    }
  }

  public QueryResult(ResultType type, long maxPoints) {
    this.type = type;
    this.maxPoints = maxPoints;
  }

  /** Adds the answer at a time, which is later than any before. */
  public void add(long time, LiveAnswer answer) {
    List<Object[]> rows = answer.answer().rows();
    points += rows.size();
    if (points > maxPoints) {
      throw ApiException.unanswerable(
          "the answer has over " + maxPoints + " points; ask for fewer, or raise --max-points");
    }
    if (!rows.isEmpty() && rows.get(0).length > TIME) {
      rows = rows.stream().sorted(Comparator.comparingLong(row -> (Long) row[TIME])).toList();
    }
    for (Object[] row : rows) {
      Points own = series.computeIfAbsent((Labels) row[LABELS], Points::new);
      own.times.add(row.length > TIME ? (long) (Long) row[TIME] : time);
      if (type == ResultType.STRING) {
        string = (String) row[VALUE];
      } else {
        own.values.add(((Number) row[VALUE]).doubleValue());
      }
    }
    warnings.addAll(answer.answer().warnings());
    if (!answer.guarantee().isExact()) {
      guarantees.add(answer.guarantee());
    }
    path = Comparators.max(path, answer.path());
    membership = Comparators.max(membership, answer.answer().membership());
  }

  void warn(String message) {
    warnings.add(message);
  }

  /** Returns the reply. Its path is the dearest that any step took. */
  public Reply reply(Call call) {
    List<Points> all = new ArrayList<>(series.values());
    if (type == ResultType.MATRIX) {
      all.sort(Comparator.comparing(Points::labels));
    }
    List<Points> shown = call.limited(all, warnings);
    return Reply.success(
            json -> {
              json.writeStartObject();
              json.writeStringField("resultType", type.name().toLowerCase(Locale.ROOT));
              json.writeFieldName("result");
              write(json, shown);
              json.writeEndObject();
            },
            warnings,
            infos())
        .withPath(path.toString());
  }

  private List<String> infos() {
    List<String> infos = new ArrayList<>();
    guarantees.forEach(guarantee -> infos.add("approximate answer: " + guarantee));
    if (membership == Membership.UNCERTIFIED) {
      infos.add("a series that was left out of the top may weigh as much as one that is in it");
    }
    return infos;
  }

  private void write(JsonGenerator json, List<Points> shown) throws IOException {
    if (type == ResultType.STRING) {
      json.writeStartArray();
      json.writeNumber(buffer, 0, putTime(shown.get(0).times.getLong(0), 0));
      json.writeString(string);
      json.writeEndArray();
    } else if (type == ResultType.SCALAR) {
      writePoint(json, shown.get(0), 0);
    } else {
      json.writeStartArray();
      for (Points one : shown) {
        writeSeries(json, one);
      }
      json.writeEndArray();
    }
  }

  private void writeSeries(JsonGenerator json, Points one) throws IOException {
    json.writeStartObject();
    json.writeFieldName("metric");
    Reply.writeLabels(json, one.labels);
    if (type == ResultType.VECTOR) {
      json.writeFieldName("value");
      writePoint(json, one, 0);
    } else {
      json.writeArrayFieldStart("values");
      for (int i = 0; i < one.times.size(); i++) {
        writePoint(json, one, i);
      }
      json.writeEndArray();
    }
    json.writeEndObject();
  }

  /** Writes {@code [seconds,"value"]} as one token, since a graph has thousands. */
  private void writePoint(JsonGenerator json, Points one, int index) throws IOException {
    buffer[0] = '[';
    int end = putTime(one.times.getLong(index), 1);
    buffer[end++] = ',';
    buffer[end++] = '"';
    String value = format(one.values.getDouble(index));
    value.getChars(0, value.length(), buffer, end);
    end += value.length();
    buffer[end++] = '"';
    buffer[end++] = ']';
    json.writeRawValue(buffer, 0, end);
  }

  private int putTime(long millis, int at) {
    int end = at;
    if (millis < 0) {
      buffer[end++] = '-';
    }
    end = NumberOutput.outputLong(Math.abs(millis / 1000), buffer, end);
    int fraction = (int) Math.abs(millis % 1000);
    if (fraction != 0) {
      // The leading 1 keeps the zeros, and the point takes its place.
      int point = end;
      end = NumberOutput.outputInt(1000 + fraction, buffer, end);
      buffer[point] = '.';
    }
    return end;
  }

  /** Writes the fewest digits, with an exponent only below 1e-6 and from 1e21. */
  private static String format(double value) {
    if (!Double.isFinite(value)) {
      return FloatText.format(value);
    }
    String text = NumberOutput.toString(value, true);
    int mark = text.indexOf('E');
    if (mark < 0) {
      return withoutZeroFraction(text);
    }
    int exponent = Integer.parseInt(text, mark + 1, text.length(), 10);
    if (-6 <= exponent && exponent < 21) {
      return new BigDecimal(text).stripTrailingZeros().toPlainString();
    }
    return withoutZeroFraction(text.substring(0, mark))
        + (exponent > 0 ? "e+" : exponent > -10 ? "e-0" : "e-")
        + Math.abs(exponent);
  }

  private static String withoutZeroFraction(String number) {
    return number.endsWith(".0") ? number.substring(0, number.length() - 2) : number;
  }
}
