package io.asap.runtime.shard;

import static com.google.common.base.Preconditions.checkArgument;

import io.asap.plan.Plan;
import io.asap.runtime.batch.KeyIndex;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Which shard takes a row. A series goes by its labels without the name, so that the series which
 * PromQL matches one to one are together. A table goes by its key if it has one, and is spread if
 * not. Checkpoints rest on these hashes, so they must never change.
 */
final class Partitioning {
  private final int shards;
  private final Map<String, Integer> keys = new TreeMap<>();

  Partitioning(Plan plan, int shards, Map<String, String> keysByName) {
    checkArgument(shards > 0, "there must be a shard");
    this.shards = shards;
    Map<String, TableScan> scans = plan.eventScans();
    keysByName.forEach(
        (table, column) -> {
          TableScan scan = scans.get(table);
          RelDataTypeField field =
              scan == null ? null : scan.getRowType().getField(column, false, false);
          if (field == null
              || scan == null
              || isMetric(scan)
              || !SqlTypeUtil.isAtomic(field.getType())) {
            throw new InputException(
                "%s.%s cannot be a partition key; name a plain column of an event table that the plan reads"
                    .formatted(table, column));
          }
          keys.put(table, field.getIndex());
        });
  }

  private static boolean isMetric(TableScan scan) {
    return EventTable.of(scan).orElse(null) instanceof MetricTable;
  }

  int shards() {
    return shards;
  }

  /** Returns the column, if there is one, whose value decides the shard of a scan's rows. */
  ImmutableBitSet keyOf(TableScan scan) {
    Integer key =
        isMetric(scan)
            ? Integer.valueOf(MetricTable.LABELS)
            : keys.get(EventTable.of(scan).orElseThrow().name());
    return key == null ? ImmutableBitSet.of() : ImmutableBitSet.of(key);
  }

  int shardOf(Labels series) {
    int hash = 0;
    for (int i = 0; i < series.size(); i++) {
      if (!series.name(i).equals(Labels.NAME)) {
        hash =
            HashCommon.murmurHash3(31 * hash + series.name(i).hashCode())
                + series.value(i).hashCode();
      }
    }
    return spread(hash);
  }

  int shardOf(String table, Object[] row) {
    Integer column = keys.get(table);
    if (column == null) {
      return spread(Arrays.deepHashCode(row));
    }
    Object key = KeyIndex.identity(row, new int[] {column});
    // Texts that differ in their trailing blanks may be equal.
    return spread(
        key instanceof String text ? text.stripTrailing().hashCode() : Objects.hashCode(key));
  }

  private int spread(int hash) {
    return Math.floorMod(HashCommon.murmurHash3(hash), shards);
  }

  String identity() {
    return shards + " " + keys;
  }
}
