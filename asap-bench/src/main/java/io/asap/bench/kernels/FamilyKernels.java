package io.asap.bench.kernels;

import io.asap.calibration.Kernel;
import io.asap.family.States;
import io.asap.family.catalog.Families;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** What is done to the states of one family. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the fields up.
public class FamilyKernels {
  private static final int ROWS = 4096;
  private static final int SLOTS = 8;
  private static final int WINDOWS = 4;

  @Param("sum")
  String family;

  private final States[] windows = new States[WINDOWS];
  private Kernel kernel;
  private States growing;
  private int next;

  @Setup
  public void buildWindows() {
    kernel = new Kernel(Families.named(family).orElseThrow(), true);
    Arrays.setAll(windows, window -> kernel.build(SLOTS, window * ROWS, ROWS));
  }

  @Setup(Level.Iteration)
  public void startOver() {
    growing = kernel.build(SLOTS, 0, ROWS);
    next = 2 * ROWS;
  }

  @Benchmark
  @OperationsPerInvocation(SLOTS * ROWS)
  public States update() {
    return kernel.build(SLOTS, 0, ROWS);
  }

  @Benchmark
  @OperationsPerInvocation(SLOTS * WINDOWS)
  public States merge() {
    States merged = kernel.create(SLOTS);
    for (States window : windows) {
      kernel.merge(merged, window, SLOTS);
    }
    return merged;
  }

  /** A row comes first, since a state may remember what it was last asked. */
  @Benchmark
  @OperationsPerInvocation(SLOTS)
  public void read(Blackhole results) {
    for (int slot = 0; slot < SLOTS; slot++) {
      kernel.add(growing, slot, next, next + 1);
      results.consume(kernel.read(growing, slot));
    }
    next++;
  }
}
