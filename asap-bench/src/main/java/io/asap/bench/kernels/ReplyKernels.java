package io.asap.bench.kernels;

import io.asap.promql.ResultType;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.execution.RangeAnswer;
import io.asap.runtime.execution.ReadSet;
import io.asap.server.query.ResultWriter;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The way from answers to the JSON of a reply. Values have all the digits of a double. */
@NullMarked
@State(Scope.Thread)
public class ReplyKernels {
  private static final int VECTOR_SERIES = 1000;
  private static final int MATRIX_SERIES = 10;
  private static final int STEPS = 360;
  private static final long STEP_MILLIS = 60_000;
  private static final long START = 1_735_689_600_000L;

  private final RangeAnswer vector = answer(VECTOR_SERIES, 1);
  private final RangeAnswer matrix = answer(MATRIX_SERIES, STEPS);

  private static RangeAnswer answer(int series, int steps) {
    Object[][] rows = new Object[series][];
    Arrays.setAll(rows, row -> new Object[] {WriteKernels.labels(row)});
    double[] values = new SplittableRandom(1).doubles((long) series * steps, 0, 100).toArray();
    return new RangeAnswer(
        steps == 1 ? Steps.at(START) : new Steps(START, STEP_MILLIS, steps),
        Batch.columnar(rows, series, steps, new @Nullable Object[] {null, values}, null),
        new ReadSet());
  }

  @Benchmark
  @OperationsPerInvocation(VECTOR_SERIES)
  public byte[] writeVector() {
    return write(vector);
  }

  @Benchmark
  @OperationsPerInvocation(MATRIX_SERIES * STEPS)
  public byte[] writeMatrix() {
    return write(matrix);
  }

  /** A new writer has no earlier reply to copy from. */
  private static byte[] write(RangeAnswer answer) {
    return new ResultWriter()
        .write(ResultType.VECTOR, answer, Integer.MAX_VALUE, List.of(), List.of());
  }
}
