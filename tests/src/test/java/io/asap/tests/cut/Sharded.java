package io.asap.tests.cut;

import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Range;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import io.asap.format.PlanFormat;
import io.asap.plan.Plan;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import io.asap.runtime.shard.DistributedPlan;
import io.asap.runtime.shard.FinalStage;
import io.asap.runtime.shard.Router;
import io.asap.runtime.shard.Shard;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;

/** Runs a plan file on shards in one thread, with the disorder and the restarts of a cluster. */
public final class Sharded {
  private static final long DISORDER_MILLIS = 20_000;

  private final DistributedPlan cut;
  private final Random random;
  private final Shard[] shards;
  private final Router router;
  private final FinalStage finisher;
  private final List<Outcome> outcomes = new ArrayList<>();

  private Sharded(Plan plan, Map<String, String> keys, Random random) {
    this.random = random;
    this.shards = new Shard[1 + random.nextInt(4)];
    this.cut =
        new DistributedPlan(
            PlanFormat.read(PlanFormat.write(plan, List.of()).toString()), shards.length, keys);
    this.router = new Router(cut);
    this.finisher = new FinalStage(cut);
    Arrays.setAll(shards, shard -> new Shard(cut, Range.all()));
  }

  /** Returns the outcomes of a plan over events that are in time order. */
  public static List<Outcome> run(
      Plan plan, Map<String, String> keys, List<Event> events, Random random) {
    Sharded run = new Sharded(plan, keys, random);
    NavigableMap<Long, List<Event>> arrivals = new TreeMap<>();
    for (Event event : events) {
      arrivals
          .computeIfAbsent(
              event.time() + random.nextLong(DISORDER_MILLIS), time -> new ArrayList<>())
          .add(event);
    }
    arrivals.forEach(
        (now, arrived) -> {
          arrived.forEach(run.router::add);
          if (random.nextInt(20) == 0) {
            run.router.flush(run::accept);
            run.advanceTo(now - DISORDER_MILLIS);
          }
          if (random.nextInt(arrivals.size()) < 2) {
            run.restart();
          }
        });
    run.router.flushToAll(run::accept);
    run.advanceTo(Long.MAX_VALUE);
    return run.outcomes;
  }

  private void accept(int shard, byte[] batch) {
    shards[shard].accept(batch, late -> fail("%s is not late", late));
  }

  private void advanceTo(long watermark) {
    Table<Long, Integer, List<byte[]>> parts = TreeBasedTable.create();
    for (Shard shard : shards) {
      shard.advanceTo(
          watermark,
          (group, time, part) ->
              parts.row(time).computeIfAbsent(group, key -> new ArrayList<>()).add(part));
    }
    parts
        .cellSet()
        .forEach(cell -> outcomes.addAll(finisher.finish(cell.getRowKey(), cell.getValue())));
  }

  private void restart() {
    router.flushToAll(this::accept);
    int shard = random.nextInt(shards.length);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    shards[shard].write(bytes);
    shards[shard] = new Shard(cut, Range.all());
    shards[shard].restore(new ByteArrayInputStream(bytes.toByteArray()));
  }
}
