package io.asap.runtime.shard;

import com.google.common.collect.Range;
import io.asap.binary.Decoder;
import io.asap.function.EvaluationException;
import io.asap.plan.PlanNode;
import io.asap.runtime.Event;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.batch.Steps;
import io.asap.runtime.dataflow.Dataflow;
import io.asap.runtime.dataflow.Substitutes;
import io.asap.runtime.execution.ExecutionContext;
import io.asap.runtime.execution.ReadSet;
import io.asap.runtime.operator.RowOperator;
import io.asap.time.Schedule;
import io.asap.time.Span;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.DataContexts;

/**
 * One partition of the events, and the nodes of a {@link DistributedPlan} that run on it. Events
 * wait until the watermark passes them, so an evaluation sees exactly those up to its time. A shard
 * that knows of no event up to a time has nothing to add to it, and sends no part.
 */
public final class Shard {
  /** Takes parts for a {@link FinalStage}, which needs all those of a group and a time at once. */
  @FunctionalInterface
  public interface Parts {
    void send(int group, long time, byte[] part);
  }

  /** A watermark from here on ends the stream. No event has such a time. */
  private static final long END = Span.FOREVER / 2;

  private final DistributedPlan cut;
  private final Range<Long> period;
  private final PlanRuntime runtime;
  private final Backlog backlog = new Backlog();
  private long first = Long.MAX_VALUE;
  private long last = Long.MIN_VALUE;
  private long watermark = -END;

  /**
   * Creates a shard that evaluates within a period, both ends included. Where that is open,
   * recurring queries keep to the times of the stream.
   */
  public Shard(DistributedPlan cut, Range<Long> period) {
    this.cut = cut;
    this.period = period;
    this.runtime =
        new PlanRuntime(
            cut.shardPlan(),
            DataContexts.EMPTY,
            new Substitutes() {
              @Override
              public Optional<RowOperator> rows(PlanNode node, Dataflow earlier) {
                if (node.rel() instanceof Outlet outlet) {
                  return Optional.of(
                      Exchange.send(
                          cut.plan().nodes().get(outlet.node()), cut.placement(), earlier));
                }
                return cut.placement().of(node) == Placement.Place.FINISHER
                    ? Optional.of(Exchange.NO_ROWS)
                    : Optional.empty();
              }
            });
  }

  /** Takes a router's batch, and hands back the events that the watermark has passed. */
  public void accept(byte[] batch, Consumer<Event> late) {
    Decoder in = Bytes.open(batch);
    first = Math.min(first, in.readLong());
    last = Math.max(last, in.readLong());
    Backlog.read(
        in,
        event -> {
          if (event.time() <= watermark) {
            late.accept(event);
          } else {
            backlog.add(event);
          }
        });
  }

  /** Sends the parts that are due by a watermark. The largest long ends the stream. */
  public void advanceTo(long newWatermark, Parts parts) {
    if (newWatermark <= watermark) {
      return;
    }
    long from = period.hasLowerBound() ? period.lowerEndpoint() : first;
    long to = period.hasUpperBound() ? period.upperEndpoint() : newWatermark >= END ? last : END;
    while (true) {
      long[] due =
          cut.plan().queries().stream()
              .mapToLong(query -> nextTime(query.query().schedule(), from, to))
              .toArray();
      long time = Arrays.stream(due).min().orElse(END);
      if (time > newWatermark || time >= END) {
        break;
      }
      moveTo(time);
      IntStream.range(0, due.length)
          .filter(query -> due[query] == time)
          .boxed()
          .collect(Collectors.groupingBy(cut::group))
          .forEach((group, queries) -> parts.send(group, time, evaluate(queries, time)));
    }
    if (newWatermark < END) {
      moveTo(newWatermark);
    }
    watermark = newWatermark;
  }

  private long nextTime(Schedule schedule, long from, long to) {
    if (schedule.isOnce()) {
      long time = schedule.phaseMillis();
      return time > watermark && period.contains(time) ? time : END;
    }
    long time = from >= END ? END : schedule.grid().ceiling(Math.max(from, watermark + 1));
    return time <= to ? time : END;
  }

  private void moveTo(long time) {
    backlog.feed(runtime, time);
    runtime.advanceTo(time);
    watermark = time;
  }

  private byte[] evaluate(List<Integer> queries, long time) {
    ExecutionContext context = runtime.dataflow().begin(time);
    Part part = new Part(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (int query : queries) {
      ReadSet trace = new ReadSet();
      for (DistributedPlan.Route route : cut.routes(query)) {
        for (long step : route.times(time)) {
          trace.include(
              part.shares()
                  .computeIfAbsent(
                      new Part.Place(route.node(), step),
                      place -> share(route, context.at(Steps.at(step)).apart()))
                  .trace());
        }
      }
      part.counts()
          .put(query, runtime.facts().count(cut.plan().queries().get(query).query().name(), trace));
    }
    return Bytes.of(part::write);
  }

  private Part.Share share(DistributedPlan.Route route, ExecutionContext context) {
    try {
      return new Part.Share(
          context.reads(), runtime.dataflow().rows(route.outlet()).rows(context).get(0)[0]);
    } catch (EvaluationException e) {
      return new Part.Share(context.reads(), String.valueOf(e.getMessage()));
    }
  }

  /** Writes all that it holds. The stream stays open. */
  public void write(OutputStream stream) {
    ShardFile.write(
        stream,
        cut.identity(),
        runtime,
        out -> {
          out.writeLong(first);
          out.writeLong(last);
          out.writeLong(watermark);
          backlog.write(out);
        });
  }

  /**
   * Makes a new shard the one that was written.
   *
   * @throws InputException if that was of another cut
   */
  public void restore(InputStream stream) {
    Decoder in = ShardFile.restore(stream, cut.identity(), runtime);
    first = in.readLong();
    last = in.readLong();
    watermark = in.readLong();
    Backlog.read(in, backlog::add);
  }
}
