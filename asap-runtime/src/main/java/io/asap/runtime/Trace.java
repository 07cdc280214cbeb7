package io.asap.runtime;

import com.google.common.collect.Comparators;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a result rests on: the event times that were read, and what the reads had to say. */
final class Trace {
  private long start = Long.MAX_VALUE;
  private long end = Long.MIN_VALUE;
  private @Nullable Set<String> warnings;
  private Membership membership = Membership.EXACT;
  private ScoreErrors scoreErrors = ScoreErrors.NONE;

  /** Notes that the times {@code (start, end]} were read. */
  void read(long start, long end) {
    this.start = Math.min(this.start, start);
    this.end = Math.max(this.end, end);
  }

  void warn(String message) {
    if (warnings == null) {
      warnings = new LinkedHashSet<>();
    }
    warnings.add(message);
  }

  void restOn(Membership topK, ScoreErrors errors) {
    membership = Comparators.max(membership, topK);
    scoreErrors = scoreErrors.and(errors);
  }

  Membership membership() {
    return membership;
  }

  ScoreErrors scoreErrors() {
    return scoreErrors;
  }

  void include(Trace other) {
    restOn(other.membership, other.scoreErrors);
    read(other.start, other.end);
    other.warnings().forEach(this::warn);
  }

  /** Returns the time after which reading began. */
  long start() {
    return start;
  }

  /** Returns the newest time read. */
  long end() {
    return end;
  }

  boolean isTouchedBy(Changes changes) {
    return changes.touch(start, end);
  }

  List<String> warnings() {
    return warnings == null ? List.of() : List.copyOf(warnings);
  }

  void write(Encoder out) {
    out.writeLong(start);
    out.writeLong(end);
    out.writeString(membership.name());
    scoreErrors.write(out);
    out.writeEach(warnings(), out::writeString);
  }

  static Trace read(Decoder in) {
    Trace trace = new Trace();
    trace.read(in.readLong(), in.readLong());
    trace.restOn(Membership.valueOf(in.readString()), ScoreErrors.read(in));
    in.readEach(() -> trace.warn(in.readString()));
    return trace;
  }
}
