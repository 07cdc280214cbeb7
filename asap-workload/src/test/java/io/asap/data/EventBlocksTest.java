package io.asap.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.asap.time.Interval;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Compares the blocks with a plain list of the same rows. */
final class EventBlocksTest {
  @Test
  void aSnapshotHasTheRowsOfItsMomentHoweverLateTheyCame() {
    Random random = new Random(1);
    List<Long> times = new ArrayList<>();
    Spool<EventRow> spool = new Spool<>(new ScratchFile(), EventRow.CODEC);
    for (long time = 0; time < 30_000; time += random.nextInt(3)) {
      times.add(time);
      spool.add(new EventRow(time, 0, new Object[] {time}));
    }
    spool.flush();
    EventBlocks blocks = new EventBlocks(spool, 0, row -> {});
    Map<EventBlocks.Snapshot, Integer> sizes = new LinkedHashMap<>();
    for (int batch = 0; batch < 12; batch++) {
      sizes.put(blocks.snapshot(), times.size());
      long newest = 30_000 + 1000L * batch;
      List<Long> added = random.longs(1500, batch < 6 ? newest : 0, newest + 1000).boxed().toList();
      times.addAll(added);
      blocks.add(added.stream().map(time -> new Object[] {time}).toList());
    }

    sizes.forEach(
        (snapshot, size) -> {
          for (int i = 0; i < 5; i++) {
            long start = random.nextInt(42_000) - 1000L;
            Interval interval = new Interval(start, start + random.nextInt(9000));
            assertThat(
                    Streams.stream(Iterables.concat(snapshot.read(interval, i % 2 == 0)))
                        .map(row -> (Long) row[0])
                        .sorted()
                        .toList())
                .isEqualTo(
                    times.subList(0, size).stream().filter(interval::contains).sorted().toList());
          }
          assertThat(snapshot.newest()).isEqualTo(Collections.max(times.subList(0, size)));
        });
  }
}
