package io.asap.cli;

import io.asap.input.Quantities;
import io.asap.server.api.ServerOptions;
import io.asap.workload.InputException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The limits of {@code asap serve}. Those on memory default to shares of the heap. */
final class ServeLimits {
  @Option(
      names = "--max-body",
      paramLabel = "SIZE",
      description = "The largest write as it is sent (default: 1/64 of the heap, at most 32MiB).")
  @Nullable String body;

  @Option(
      names = "--max-decompressed",
      paramLabel = "SIZE",
      description = "The largest decompressed write (default: 1/16 of the heap, at most 128MiB).")
  @Nullable String decompressed;

  @Option(
      names = "--max-state",
      paramLabel = "SIZE",
      description = "Writes wait while states and samples take more (default: 60%% of the heap).")
  @Nullable String state;

  @Option(
      names = "--max-series",
      paramLabel = "COUNT",
      description = "The most series that are being written (default: one per 1KiB of heap).")
  @Nullable String series;

  @Option(
      names = "--max-points",
      paramLabel = "COUNT",
      description = "The most points in an answer (default: one per 1KiB of heap).")
  @Nullable String points;

  @Option(
      names = "--query-timeout",
      paramLabel = "DURATION",
      description = "The longest that a query may take, here or upstream (default: 30s).")
  @Nullable String timeout;

  ServerOptions.Limits read() {
    long heap = Runtime.getRuntime().maxMemory();
    return new ServerOptions.Limits(
        arraySize(limit("--max-body", body, Quantities::bytes, Math.min(heap / 64, 32 << 20))),
        arraySize(
            limit(
                "--max-decompressed",
                decompressed,
                Quantities::bytes,
                Math.min(heap / 16, 128 << 20))),
        limit("--max-series", series, Quantities::number, heap / 1024),
        limit("--max-points", points, Quantities::number, heap / 1024),
        limit("--query-timeout", timeout, Quantities::positiveMillis, 30_000),
        limit("--max-state", state, Quantities::bytes, heap / 5 * 3));
  }

  private static int arraySize(long bytes) {
    return (int) Math.min(bytes, 1 << 30);
  }

  private static long limit(
      String option, @Nullable String text, Function<String, Number> parser, long ifAbsent) {
    Number given = WorkloadCommand.parse(option, text, parser);
    if (given != null && given.longValue() < 1) {
      throw new InputException(option + ": a limit must be at least 1");
    }
    return given == null ? ifAbsent : given.longValue();
  }
}
