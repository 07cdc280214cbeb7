package io.asap.runtime.execution;

import com.google.common.collect.Comparators;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Answer;
import io.asap.runtime.Membership;
import io.asap.runtime.ScoreErrors;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a result rests on: the event times that were read, and what the reads had to say. */
public final class ReadSet {
  private long start = Long.MAX_VALUE;
  private long end = Long.MIN_VALUE;
  private @Nullable Set<String> warnings;
  private Membership membership = Membership.EXACT;
  private ScoreErrors scoreErrors = ScoreErrors.NONE;

  /** Notes that the times {@code (start, end]} were read. */
  public void read(long start, long end) {
    this.start = Math.min(this.start, start);
    this.end = Math.max(this.end, end);
  }

  public void warn(String message) {
    if (warnings == null) {
      warnings = new LinkedHashSet<>();
    }
    warnings.add(message);
  }

  public void restOn(Membership topK, ScoreErrors errors) {
    membership = Comparators.max(membership, topK);
    scoreErrors = scoreErrors.and(errors);
  }

  public Membership membership() {
    return membership;
  }

  ScoreErrors scoreErrors() {
    return scoreErrors;
  }

  public void include(ReadSet other) {
    restOn(other.membership, other.scoreErrors);
    read(other.start, other.end);
    other.warnings().forEach(this::warn);
  }

  /** Returns the time after which reading began. */
  public long start() {
    return start;
  }

  /** Returns the newest time read. */
  public long end() {
    return end;
  }

  /** Returns whether its reads had nothing to say. */
  public boolean isSilent() {
    return warnings == null && membership == Membership.EXACT;
  }

  public List<String> warnings() {
    return warnings == null ? List.of() : List.copyOf(warnings);
  }

  /** Returns some rows with what their reads had to say. */
  public Answer answer(List<Object[]> rows) {
    return new Answer(Collections.unmodifiableList(rows), warnings(), membership, scoreErrors);
  }

  public void write(Encoder out) {
    out.writeLong(start);
    out.writeLong(end);
    out.writeString(membership.name());
    scoreErrors.write(out);
    out.writeEach(warnings(), out::writeString);
  }

  public static ReadSet read(Decoder in) {
    ReadSet trace = new ReadSet();
    trace.read(in.readLong(), in.readLong());
    trace.restOn(Membership.valueOf(in.readString()), ScoreErrors.read(in));
    in.readEach(() -> trace.warn(in.readString()));
    return trace;
  }
}
