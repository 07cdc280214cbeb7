package io.asap.runtime.shard;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import io.asap.plan.Plan;
import io.asap.runtime.batch.KeyIndex;
import io.asap.series.LabelFunctions;
import io.asap.series.Labels;
import io.asap.series.MetricTable;
import io.asap.workload.EventTable;
import io.asap.workload.InputException;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Which shard takes a row. A series goes by its labels without the name, so that the series which
 * PromQL matches one to one are together. A table goes by its key if it has one, and is spread if
 * not. Checkpoints rest on these hashes, so they must never change for a plan.
 *
 * <p>In a plan that drops the type and the unit with the name, those two do not count either.
 */
final class Partitioning {
  private final int shards;
  private final Map<String, Integer> keys = new TreeMap<>();
  private final Set<String> ignored;

  Partitioning(Plan plan, int shards, Map<String, String> keysByName) {
    checkArgument(shards > 0, "there must be a shard");
    this.shards = shards;
    this.ignored = dropsMetadata(plan) ? Labels.METADATA : Set.of(Labels.NAME);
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

  private static boolean dropsMetadata(Plan plan) {
    return plan.nodes().stream()
        .flatMap(
            node ->
                node.rel() instanceof Project project
                    ? project.getProjects().stream()
                    : Stream.empty())
        .anyMatch(column -> droppedBy(column).filter(Labels.METADATA::equals).isPresent());
  }

  private static Optional<Set<String>> droppedBy(RexNode column) {
    return column instanceof RexCall call && call.getOperator().equals(LabelFunctions.DROP)
        ? Optional.of(
            Util.skip(call.getOperands()).stream()
                .map(name -> requireNonNull(RexLiteral.stringValue(name)))
                .collect(toImmutableSet()))
        : Optional.empty();
  }

  /** Returns whether an expression drops only labels that decide no series' shard. */
  boolean keepsShard(RexNode column) {
    return droppedBy(column).filter(ignored::containsAll).isPresent();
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
      if (!ignored.contains(series.name(i))) {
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
    return shards + " " + keys + (ignored.equals(Labels.METADATA) ? " without metadata" : "");
  }
}
