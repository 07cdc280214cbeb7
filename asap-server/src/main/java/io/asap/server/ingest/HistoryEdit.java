package io.asap.server.ingest;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.asap.runtime.batch.SampleRun;
import io.asap.runtime.dataflow.HistoryEditor;
import io.asap.series.LabelMatcher;
import io.asap.series.Labels;
import io.asap.series.SeriesSelector;
import io.asap.time.Interval;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a batch does to the past of some series, in the terms of {@link HistoryEditor}.
 *
 * @param wanted null if its samples replace those of the interval. Otherwise it has none, and the
 *     windows of these times are rebuilt.
 */
record HistoryEdit(SeriesSelector selector, Interval replaced, @Nullable Interval wanted) {
  void apply(HistoryEditor history, WriteBatch batch) {
    if (wanted != null) {
      history.rebuild(selector, replaced, wanted);
      return;
    }
    Map<Labels, SampleRun> samples = new LinkedHashMap<>();
    for (int run = 0; run < batch.runs; run++) {
      SampleRun own = new SampleRun();
      own.times = batch.times;
      own.values = batch.values;
      own.from = batch.start(run);
      own.to = batch.ends[run];
      samples.put(batch.spellings[run].series().labels(), own);
    }
    history.replace(selector, replaced, samples);
  }

  void write(CodedOutputStream out) throws IOException {
    out.writeStringNoTag(selector.metric());
    out.writeUInt32NoTag(selector.matchers().size());
    for (LabelMatcher matcher : selector.matchers()) {
      out.writeStringNoTag(matcher.name());
      out.writeStringNoTag(matcher.operator());
      out.writeStringNoTag(matcher.text());
    }
    for (Interval interval : wanted == null ? List.of(replaced) : List.of(replaced, wanted)) {
      out.writeSInt64NoTag(interval.start());
      out.writeSInt64NoTag(interval.end());
    }
  }

  /** Reads one from the end of a record. */
  static HistoryEdit read(CodedInputStream in) throws IOException {
    String metric = in.readString();
    Set<LabelMatcher> matchers = new LinkedHashSet<>();
    for (int count = in.readUInt32(); count > 0; count--) {
      matchers.add(new LabelMatcher(in.readString(), in.readString(), in.readString()));
    }
    return new HistoryEdit(
        new SeriesSelector(metric, matchers),
        new Interval(in.readSInt64(), in.readSInt64()),
        in.isAtEnd() ? null : new Interval(in.readSInt64(), in.readSInt64()));
  }
}
