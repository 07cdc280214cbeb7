package io.asap.bench.kernels;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.asap.series.Labels;
import io.asap.server.api.ServerOptions;
import io.asap.server.ingest.RemoteProtocol;
import io.asap.server.ingest.SeriesNames;
import io.asap.server.ingest.WriteBatch;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** The way from the body of a remote write to samples of known series. */
@NullMarked
@State(Scope.Thread)
public class WriteKernels {
  private static final int SERIES = 10_000;

  /** As many as Prometheus sends at once. */
  private static final int SAMPLES = 2000;

  private static final int RUN = 40;
  private static final int MAX_BYTES = 1 << 30;
  private static final long START = 1_735_689_600_000L;

  private final SeriesNames names =
      new SeriesNames(
          new ServerOptions(
              new InetSocketAddress(0),
              null,
              null,
              null,
              Labels.EMPTY,
              null,
              0,
              false,
              new ServerOptions.Limits(MAX_BYTES, MAX_BYTES, SERIES, 0, 0, MAX_BYTES)));
  private final byte[][] spellings = new byte[SERIES][];
  private final byte[] singles = request(1);
  private final byte[] runs = request(RUN);

  static Labels labels(int series) {
    return Labels.of(
        Labels.NAME, "x", "instance", "host-" + series + ":9100", "job", "job-" + series % 10);
  }

  private static byte[] request(int samplesPerSeries) {
    SplittableRandom random = new SplittableRandom(1);
    WriteBatch batch = new WriteBatch();
    for (int series = 0; series < SAMPLES / samplesPerSeries; series++) {
      int from = batch.size;
      for (int i = 0; i < samplesPerSeries; i++) {
        batch.add(START + 15_000L * i, random.nextInt(100_000));
      }
      batch.runs.add(
          new WriteBatch.Run(new SeriesNames.Name(labels(series), "", true), from, batch.size, 0));
    }
    return RemoteProtocol.writeRequest(batch);
  }

  @Setup
  public void learnSeries() throws IOException {
    Arrays.setAll(spellings, series -> spelling(labels(series)));
    for (int series = 0; series < SERIES; series++) {
      checkState(nameOf(spellings[series]).labels().equals(labels(series)), "a name is misread");
    }
    checkState(decode(singles).size == SAMPLES && decode(runs).size == SAMPLES, "samples are lost");
  }

  private static byte[] spelling(Labels labels) {
    ByteString all = ByteString.EMPTY;
    for (int i = 0; i < labels.size(); i++) {
      ByteString name = field(1, ByteString.copyFromUtf8(labels.name(i)));
      all = all.concat(field(1, name.concat(field(2, ByteString.copyFromUtf8(labels.value(i))))));
    }
    return all.toByteArray();
  }

  private static ByteString field(int number, ByteString content) {
    return UnknownFieldSet.newBuilder()
        .addField(number, UnknownFieldSet.Field.newBuilder().addLengthDelimited(content).build())
        .build()
        .toByteString();
  }

  private SeriesNames.Name nameOf(byte[] spelling) throws IOException {
    return names.of(spelling, 0, spelling.length);
  }

  @Benchmark
  @OperationsPerInvocation(SERIES)
  public void lookUp(Blackhole found) throws IOException {
    for (byte[] spelling : spellings) {
      found.consume(nameOf(spelling));
    }
  }

  @Benchmark
  @OperationsPerInvocation(SAMPLES)
  public void decodeSingles(Blackhole batches) {
    batches.consume(decode(singles));
  }

  @Benchmark
  @OperationsPerInvocation(SAMPLES)
  public void decodeRuns(Blackhole batches) {
    batches.consume(decode(runs));
  }

  private WriteBatch decode(byte[] request) {
    return RemoteProtocol.readWriteRequest(request, MAX_BYTES, names);
  }
}
