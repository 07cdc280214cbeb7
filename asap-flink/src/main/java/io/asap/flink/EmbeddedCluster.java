package io.asap.flink;

import com.google.common.base.Throwables;
import com.google.common.collect.Range;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.runtime.shard.Cluster;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Runs a plan on a Flink cluster inside this process. Events and outcomes pass through files. */
public final class EmbeddedCluster implements Cluster {
  private static final String LOOPBACK = "localhost";

  @Override
  public List<Outcome> replay(
      String planFile, Iterator<Event> events, Range<Long> period, int parallelism) {
    FlinkPlan plan = FlinkPlan.of(planFile).withShards(parallelism).withPeriod(period);
    try {
      Path folder = Files.createTempDirectory("asap-flink");
      try {
        return replay(plan, events, parallelism, folder);
      } finally {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (Exception e) {
      throw Throwables.getCausalChain(e).stream()
          .filter(InputException.class::isInstance)
          .map(RuntimeException.class::cast)
          .findFirst()
          .orElseGet(
              () ->
                  new IllegalStateException(
                      "the Flink job failed: " + Throwables.getRootCause(e), e));
    }
  }

  private static List<Outcome> replay(
      FlinkPlan plan, Iterator<Event> events, int parallelism, Path folder) throws Exception {
    Path input = folder.resolve("events");
    Path output = folder.resolve("outcomes");
    try (Encoder out = new Encoder(Files.newOutputStream(input))) {
      events.forEachRemaining(event -> append(event, out));
      out.writeBoolean(false);
    }
    Configuration settings = settings(parallelism, folder);
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(parallelism, settings);
    DataStream<Event> stream =
        environment
            .fromSource(
                FileSource.forRecordStreamFormat(
                        new EventFormat(), new org.apache.flink.core.fs.Path(input.toUri()))
                    .build(),
                WatermarkStrategy.<Event>forMonotonousTimestamps()
                    .withTimestampAssigner((event, none) -> event.time()),
                "events")
            .setParallelism(1);
    plan.apply(stream).outcomes().sinkTo(new OutcomeSink(output.toString())).setParallelism(1);
    // The environment's own cluster would still be using the folder when the job has ended.
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(parallelism)
                .build())) {
      cluster.start();
      cluster.executeJobBlocking(environment.getStreamGraph().getJobGraph());
    }
    List<Outcome> outcomes = new ArrayList<>();
    try (InputStream bytes = Files.newInputStream(output)) {
      for (Decoder in = Codec.open(bytes); in.readBoolean(); ) {
        outcomes.add(Outcome.read(in));
      }
    }
    return outcomes;
  }

  private static Configuration settings(int parallelism, Path folder) {
    return new Configuration()
        .set(RestOptions.BIND_ADDRESS, LOOPBACK)
        .set(RestOptions.BIND_PORT, "0")
        .set(JobManagerOptions.BIND_HOST, LOOPBACK)
        .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
        .set(CoreOptions.TMP_DIRS, folder.toString())
        .set(PipelineOptions.GENERIC_TYPES, false)
        // Every shard has a channel to every finisher.
        .set(TaskManagerOptions.NETWORK_MEMORY_MIN, networkMemory(parallelism))
        .set(TaskManagerOptions.NETWORK_MEMORY_MAX, networkMemory(parallelism));
  }

  private static MemorySize networkMemory(int parallelism) {
    return MemorySize.ofMebiBytes(16 + 2L * parallelism + (long) parallelism * parallelism / 8);
  }

  private static void append(Object value, Encoder out) {
    out.writeBoolean(true);
    Codec.write(value, out);
  }

  private static final class EventFormat extends SimpleStreamFormat<Event> {
    private static final long serialVersionUID = 1;

    @Override
    public StreamFormat.Reader<Event> createReader(
        Configuration settings, FSDataInputStream stream) {
      Decoder in = Codec.open(stream);
      return new StreamFormat.Reader<>() {
        private boolean ended;

        @Override
        public @Nullable Event read() {
          ended = ended || !in.readBoolean();
          return ended ? null : Codec.read(Event.class, in);
        }

        @Override
        public void close() throws IOException {
          stream.close();
        }
      };
    }

    @Override
    public TypeInformation<Event> getProducedType() {
      return FlinkPlan.EVENTS;
    }
  }

  private record OutcomeSink(String file) implements Sink<Outcome> {
    @Override
    public SinkWriter<Outcome> createWriter(WriterInitContext context) throws IOException {
      Encoder out = new Encoder(Files.newOutputStream(Path.of(file)));
      return new SinkWriter<>() {
        @Override
        public void write(Outcome outcome, SinkWriter.Context context) {
          append(outcome, out);
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {
          out.writeBoolean(false);
          out.close();
        }
      };
    }
  }
}
