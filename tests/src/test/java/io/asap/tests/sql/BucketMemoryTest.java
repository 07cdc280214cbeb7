package io.asap.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.engine.Defaults;
import io.asap.engine.Engine;
import io.asap.rel.WindowChain;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.batch.Batch;
import io.asap.runtime.batch.RowBatcher;
import io.asap.runtime.storage.RowArchive;
import io.asap.time.Interval;
import io.asap.time.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.calcite.DataContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a statement that is asked at any time holds and reads of a table in a file. */
final class BucketMemoryTest {
  private static final long START = Instant.parse("2025-03-01T00:00:00Z").toEpochMilli();
  private static final long MINUTE = 60_000;
  private static final long DAY = 1440 * MINUTE;

  @TempDir Path folder;

  /** A running plan, and the table in which its rows lie. */
  private final class Table implements RowArchive {
    final NavigableMap<Long, Object[]> rows = new TreeMap<>();
    final PlanRuntime runtime;
    long rowsRead;

    Table(String sql) throws IOException {
      Files.writeString(folder.resolve("t.csv"), "ts,u\n2025-03-01 00:00:00,1\n");
      Path workload =
          Files.writeString(
              folder.resolve("w.yaml"),
              """
              data: [{table: t, files: [t.csv], time: ts}]
              statistics: {t: {rows_per_second: 20, distinct: {u: 20000}}}
              queries: [{name: q, sql: "%s", dialect: postgresql, every: 1m, any_time: true}]
              """
                  .formatted(sql));
      Engine engine = Engine.load(List.of(workload), Defaults.NONE);
      runtime = new PlanRuntime(engine.planner().explore(engine.workload()).select());
      runtime.readFrom("t", this);
    }

    /** Adds rows that each have a value of their own. */
    Table fill(long from, long to, long spacing) {
      for (long time = from; time < to; time += spacing) {
        add(time);
        if (time % MINUTE == 0) {
          runtime.advanceTo(time);
        }
      }
      return this;
    }

    void add(long time) {
      rows.put(time, new Object[] {time, time});
      runtime.addRow("t", rows.get(time));
    }

    @Override
    public void read(Interval interval, DataContext data, Consumer<Batch> sink) {
      List<Object[]> found =
          new ArrayList<>(rows.subMap(interval.start(), false, interval.end(), true).values());
      rowsRead += found.size();
      RowBatcher.send(found, sink);
    }

    @Override
    public Interval given() {
      return Span.ALL.resolve(0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"date_trunc('minute', ts)", "floor(extract(epoch from ts) / 300) * 300"})
  void memoryGrowsWithTheBucketsAndNotWithTheRows(String bucket) throws IOException {
    long bytes = held(bucket, 1, 30_000);
    assertThat(held(bucket, 1, 3_000)).isLessThan(bytes * 3 / 2);
    assertThat(held(bucket, 4, 30_000)).isBetween(2 * bytes, 5 * bytes);
  }

  private long held(String bucket, int days, long spacing) throws IOException {
    long end = START + days * DAY;
    Table table =
        new Table(
                "SELECT %s, count(*) FROM t WHERE ts > now() - interval '%d days' GROUP BY 1"
                    .formatted(bucket, days))
            .fill(START, end, spacing);
    assertThat(
            table.runtime.evaluate("q", end - 1).rows().stream()
                .mapToLong(row -> (Long) row[1])
                .sum())
        .isEqualTo(table.rows.size());
    return table.runtime.bytes();
  }

  @Test
  void wideEdgesAreNotReadWholeEachTimeAndStillSeeLateRows() throws IOException {
    long start = START + 8 * DAY + 600 * MINUTE;
    Table table =
        new Table("SELECT count(DISTINCT u) FROM t WHERE ts > now() - interval '7 days'")
            .fill(START, start, MINUTE);
    assertThat(table.runtime.dataflow().plan().nodes())
        .anyMatch(
            node -> node.rel() instanceof WindowChain chain && chain.grid().widthMillis() == DAY);
    int ticks = 200;
    for (long now = start; now < start + ticks * MINUTE; now += MINUTE) {
      table.fill(now, now + MINUTE, MINUTE);
      if (now == start + 100 * MINUTE) {
        table.add(now - 7 * DAY + 300 * MINUTE + 1);
      } else if (now == start + 150 * MINUTE) {
        table.add(now - 300 * MINUTE + 1);
      }
      assertThat(table.runtime.evaluate("q", now + 7).rows().get(0))
          .containsExactly((long) table.rows.tailMap(now + 7 - 7 * DAY, false).size());
    }
    // The two edges of a window of a day have 1,440 rows.
    assertThat(table.rowsRead).isPositive().isLessThan(ticks * 40L);
  }

  @Test
  void keptEdgesSeeRowsOfAnyLatenessAtAnyTime() throws IOException {
    long start = START + 8 * DAY - 100 * MINUTE;
    Table table =
        new Table("SELECT count(DISTINCT u) FROM t WHERE ts > now() - interval '7 days'")
            .fill(START, start, MINUTE);
    Random random = new Random(1);
    for (long now = start; now < start + 300 * MINUTE; now += MINUTE) {
      table.fill(now, now + MINUTE, MINUTE / 4);
      // Rows come ever later, up to beyond the lateness.
      long late = now + MINUTE - random.nextLong(MINUTE + (now - start) / 10);
      if (random.nextInt(3) == 0 && !table.rows.containsKey(late)) {
        table.add(late);
      }
      long time = now + random.nextLong(-MINUTE, 2 * MINUTE);
      assertThat(table.runtime.evaluate("q", time).rows().get(0))
          .containsExactly((long) table.rows.subMap(time - 7 * DAY, false, time, true).size());
    }
  }
}
