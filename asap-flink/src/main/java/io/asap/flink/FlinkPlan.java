package io.asap.flink;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.runtime.shard.DistributedPlan;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apiguardian.api.API;

/**
 * A plan file as a part of a Flink job. It is immutable.
 *
 * <pre>{@code
 * DataStream<Event> events = env.fromSource(source, watermarks, "samples", FlinkPlan.EVENTS);
 * FlinkPlan.of(Files.readString(planFile)).apply(events).outcomes().sinkTo(sink);
 * }</pre>
 */
@API(status = API.Status.STABLE)
public final class FlinkPlan implements Serializable {
  /** The type that the stream of events must have. */
  public static final TypeInformation<Event> EVENTS = new EncodedType<>(Event.class);

  public static final TypeInformation<Outcome> OUTCOMES = new EncodedType<>(Outcome.class);

  static final int DEFAULT_SHARDS = 32;
  private static final long serialVersionUID = 1;

  /**
   * What a plan makes of a stream.
   *
   * @param outcomes of each query in time order, with the evaluation time as their timestamp
   * @param late the events that came behind the watermark, and are in no outcome
   */
  public record Streams(DataStream<Outcome> outcomes, DataStream<Event> late) {}

  private final String file;
  private final int shards;
  private final ImmutableMap<String, String> keys;
  private final Range<Long> period;

  private FlinkPlan(String file, int shards, Map<String, String> keys, Range<Long> period) {
    this.file = file;
    this.shards = shards;
    this.keys = ImmutableMap.copyOf(keys);
    this.period = period;
  }

  /** Takes the text that {@code asap plan --format json} prints. */
  public static FlinkPlan of(String planFile) {
    return new FlinkPlan(planFile, DEFAULT_SHARDS, Map.of(), Range.all());
  }

  /** Sets the number of partitions: the greatest parallelism, fixed for the life of the state. */
  public FlinkPlan withShards(int shards) {
    int most = KeyGroupRangeAssignment.UPPER_BOUND_MAX_PARALLELISM;
    if (shards < 1 || shards > most) {
      throw new InputException("there cannot be " + shards + " shards; give from 1 to " + most);
    }
    return new FlinkPlan(file, shards, keys, period);
  }

  /** Partitions a table by a column, so that groups and joins on it are finished on the shards. */
  public FlinkPlan withKey(String table, String column) {
    return new FlinkPlan(
        file,
        shards,
        ImmutableMap.<String, String>builder().putAll(keys).put(table, column).buildKeepingLast(),
        period);
  }

  /** Evaluates only from one time through another. An open end is that of the stream. */
  public FlinkPlan withPeriod(Range<Long> period) {
    checkArgument(
        (!period.hasLowerBound() || period.contains(period.lowerEndpoint()))
            && (!period.hasUpperBound() || period.contains(period.upperEndpoint())),
        "a period includes its ends");
    return new FlinkPlan(file, shards, keys, period);
  }

  /**
   * Adds the plan's operators to a stream that has watermarks.
   *
   * @throws InputException if the plan file, a key, the stream's type or the job's settings are
   *     unfit
   */
  public Streams apply(DataStream<Event> events) {
    return apply(events, "asap");
  }

  /** Adds the operators under a name, which tells their state from that of a job's other plans. */
  public Streams apply(DataStream<Event> events, String name) {
    return apply(events, name, false);
  }

  /**
   * Adds the operators.
   *
   * @param byTimestamps whether the records' timestamps, where they have any, say from when to when
   *     to evaluate, in place of the events' times
   */
  Streams apply(DataStream<Event> events, String name, boolean byTimestamps) {
    check(events);
    ShardKeys shardKeys = new ShardKeys(shards);
    DataStream<Tuple2<Integer, byte[]>> batches =
        events
            .transform(
                name + " route",
                Types.TUPLE(Types.INT, Types.PRIMITIVE_ARRAY(Types.BYTE)),
                new RouteOperator(this, byTimestamps))
            .setParallelism(events.getParallelism())
            .uid(name + "-route");
    SingleOutputStreamOperator<Tuple4<Integer, Long, Integer, byte[]>> parts =
        batches
            .keyBy(batch -> shardKeys.of(batch.f0), Types.INT)
            .transform(
                name + " shards",
                Types.TUPLE(Types.INT, Types.LONG, Types.INT, Types.PRIMITIVE_ARRAY(Types.BYTE)),
                new ShardOperator(this));
    parts.setMaxParallelism(shards).uid(name + "-shards");
    DataStream<Outcome> outcomes =
        parts
            .keyBy(part -> part.f0, Types.INT)
            .process(new FinishFunction(this), OUTCOMES)
            .setMaxParallelism(shards)
            .name(name + " finish")
            .uid(name + "-finish");
    return new Streams(outcomes, parts.getSideOutput(ShardOperator.LATE));
  }

  private void check(DataStream<Event> events) {
    requireNonNull(cut());
    StreamExecutionEnvironment environment = events.getExecutionEnvironment();
    if (!events.getType().equals(EVENTS)) {
      throw new InputException(
          "the stream has the type " + events.getType() + "; give it FlinkPlan.EVENTS");
    } else if (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
        != RuntimeExecutionMode.STREAMING) {
      throw new InputException("a plan needs watermarks; set execution.runtime-mode to streaming");
    } else if (environment.getParallelism() > shards) {
      throw new InputException(
          "a parallelism of %d is more than the %d shards; raise those"
              .formatted(environment.getParallelism(), shards));
    }
  }

  /** Reads the file anew, because a plan is for one thread. */
  Plan plan() {
    return PlanFormat.read(file);
  }

  DistributedPlan cut() {
    return cut(plan());
  }

  /** Returns the same under the names that the job jar of the first release gave its states. */
  DistributedPlan cutWithCharsets() {
    return cut(PlanFormat.read(file, true));
  }

  private DistributedPlan cut(Plan plan) {
    Map<String, TableScan> tables = tables(plan);
    Map<String, String> spelled = new HashMap<>();
    keys.forEach((table, column) -> spelled.put(spelling(table, tables), column));
    return new DistributedPlan(plan, shards, spelled);
  }

  /** Returns the scans of the event tables that are no metrics, by their names in any case. */
  static Map<String, TableScan> tables(Plan plan) {
    Map<String, TableScan> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    tables.putAll(
        Maps.filterValues(
            plan.eventScans(),
            scan -> !(EventTable.of(scan).orElseThrow() instanceof MetricTable)));
    return tables;
  }

  /** Returns a table's name as the plan spells it, or an unknown name as it is. */
  static String spelling(String table, Map<String, TableScan> tables) {
    TableScan scan = tables.get(table);
    return scan == null ? table : EventTable.of(scan).orElseThrow().name();
  }

  int shards() {
    return shards;
  }

  Range<Long> period() {
    return period;
  }
}
