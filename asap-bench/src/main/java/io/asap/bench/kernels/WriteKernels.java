package io.asap.bench.kernels;

import static com.google.common.base.Preconditions.checkState;

import io.asap.series.Labels;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.server.ingest.SenderLabels;
import io.asap.server.ingest.SeriesDictionary;
import io.asap.server.ingest.WriteBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The way from the body of a remote write to samples of known series. */
@NullMarked
@State(Scope.Thread)
public class WriteKernels {
  /** As many as Prometheus sends at once. */
  private static final int SAMPLES = 2000;

  private static final int RUN = 40;
  private static final long START = 1_735_689_600_000L;

  private final SeriesDictionary dictionary = new SeriesDictionary(SenderLabels.NONE);
  private final WriteBatch batch = new WriteBatch();
  private final byte[] singles = request(1);
  private final byte[] runs = request(RUN);

  static Labels labels(int series) {
    return Labels.of(
        Labels.NAME, "x", "instance", "host-" + series + ":9100", "job", "job-" + series % 10);
  }

  private static byte[] request(int samplesPerSeries) {
    SplittableRandom random = new SplittableRandom(1);
    List<RemoteProtocol.TimeSeries> all = new ArrayList<>();
    for (int series = 0; series < SAMPLES / samplesPerSeries; series++) {
      Map<Long, Double> samples = new TreeMap<>();
      for (int i = 0; i < samplesPerSeries; i++) {
        samples.put(START + 15_000L * i, (double) random.nextInt(100_000));
      }
      all.add(new RemoteProtocol.TimeSeries(labels(series), samples));
    }
    return RemoteProtocol.writeRequest(all);
  }

  @Setup
  public void learnSeries() {
    checkState(decodeSingles() == SAMPLES && decodeRuns() == SAMPLES, "samples are lost");
  }

  @Benchmark
  @OperationsPerInvocation(SAMPLES)
  public int decodeSingles() {
    return dictionary.learn(singles, batch);
  }

  @Benchmark
  @OperationsPerInvocation(SAMPLES)
  public int decodeRuns() {
    return dictionary.learn(runs, batch);
  }
}
