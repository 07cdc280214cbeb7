package io.asap.export.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.asap.coverage.Coverage;
import io.asap.coverage.SelectProject;
import io.asap.family.Family;
import io.asap.family.Parameters;
import io.asap.family.catalog.Families;
import io.asap.family.distinct.Hll;
import io.asap.family.quantile.DdSketch;
import io.asap.function.BucketGrids;
import io.asap.plan.CostModel;
import io.asap.rel.Members;
import io.asap.rel.SummaryAgg;
import io.asap.rel.SummaryMerge;
import io.asap.rel.SummaryTumblingWindowChain;
import io.asap.rel.TimeRange;
import io.asap.rel.WindowChain;
import io.asap.selection.Problem;
import io.asap.time.Schedule;
import io.asap.time.Slice;
import io.asap.trait.Timing;
import io.asap.trait.Traits;
import io.asap.workload.Workload;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.TableScan;

/**
 * A database's costs, in cores: rows read and aggregated by queries, and for a roll-up its log, its
 * refresh and its storage. Work on rows is in multiples of the time to fetch one.
 */
final class DatabaseCosts implements CostModel, CostModel.Prices {
  private static final double PLAIN_MEASURE = 0.6;
  private static final double SKETCHED_MEASURE = 2.5;
  private static final double SORTED_MEASURE = 6;
  private static final double ROW_WRITTEN = 20;
  private static final double ROW_LOGGED = 2;

  /**
   * For each statement that writes, and each width. A writer is taken to batch what exceeds the
   * rate.
   */
  private static final double NANOS_PER_STATEMENT_LOGGED = 15_000;

  private static final double MOST_STATEMENTS_PER_SECOND = 100;

  private static final double USUAL_WIDTHS = 2;

  /** A roll-up's share of a refresh each minute. */
  private static final double REFRESH_NANOS_PER_SECOND = 500_000 / 60.0;

  private static final double CORES_PER_GIB_STORED = 0.003;
  private static final double BYTES_PER_ROW = 60;
  private static final double BYTES_PER_COLUMN = 10;
  private static final double NANOS_PER_SECOND = 1e9;

  /** The price of what the database cannot keep, which no saving outweighs. */
  private static final Problem.Price IMPOSSIBLE = new Problem.Price(1e4, 0);

  private static final Set<String> PLAIN_FAMILIES =
      Set.of(
          "count",
          "sum",
          "integer-sum",
          "decimal-sum",
          "min-max",
          "object-min-max",
          "outermost",
          "variance",
          "decimal-variance");

  private final SqlEngine engine;
  private final UserDatabase database;

  DatabaseCosts(SqlEngine engine, UserDatabase database) {
    this.engine = engine;
    this.database = database;
  }

  @Override
  public Prices prices(Workload workload) {
    return this;
  }

  @Override
  public Problem.Price of(RelNode rel) {
    if (rel instanceof SummaryTumblingWindowChain chain) {
      return Traits.of(rel).timing() == Timing.INGESTION_TIME && canKeep(chain.summary().family())
          ? new Problem.Price(upkeep(chain), 0)
          : IMPOSSIBLE;
    } else if (rel instanceof TableScan && Traits.of(rel).timing() == Timing.INGESTION_TIME) {
      // All roll-ups of a table share its triggers, which is where their rows come from.
      return new Problem.Price(USUAL_WIDTHS * ofLog(database.sourceOf(rel)), 0);
    }
    Schedule schedule = Traits.of(rel).schedule();
    return schedule == null
        ? Problem.Price.FREE
        : new Problem.Price(nanos(rel) * schedule.perSecond() / NANOS_PER_SECOND, 0);
  }

  private static boolean canKeep(Family family) {
    return isKeyed(family) || PLAIN_FAMILIES.contains(family.name());
  }

  private static boolean isKeyed(Family family) {
    return family instanceof DdSketch
        || family instanceof Hll
        || family.equals(Families.DISTINCT_VALUES);
  }

  private double nanos(RelNode rel) {
    double perRow = engine.nanosPerRow();
    if (rel instanceof TimeRange) {
      return perRow * rowsOf(rel);
    } else if (rel instanceof SummaryAgg build) {
      // Only a roll-up has a sketch, so a whole range is aggregated as the query says.
      Slice slice = SelectProject.of(build.getInput()).slice();
      boolean isEdge = slice != null && slice.isEdge();
      return perRow * rowsOf(build.getInput()) * weight(build.summary().family(), isEdge);
    } else if (rel instanceof Aggregate aggregate) {
      return perRow
          * rowsOf(aggregate.getInput())
          * aggregate.getAggCallList().stream()
              .mapToDouble(
                  call ->
                      Families.exact(aggregate, call)
                          .map(family -> weight(family, false))
                          .orElse(SORTED_MEASURE))
              .sum();
    } else if (rel instanceof SummaryMerge merge && merge.slice() != null) {
      SummaryTumblingWindowChain chain =
          (SummaryTumblingWindowChain) WindowChain.of(merge.getInput(0)).orElseThrow();
      double range = millis(merge.slice(), database.sourceOf(Coverage.of(chain).base()));
      LongToDoubleFunction rows =
          width -> range / width * rowsIn(width, chain, Traits.of(rel).parameters());
      // The bins of each bucket are sorted and ranked. Those of a whole range are too few to count.
      double ranked =
          merge.family() instanceof DdSketch
              ? bucketMillis(merge, chain).mapToDouble(rows).max().orElse(0)
              : 0;
      return engine.nanosPerRead()
          + perRow
              * (rows.applyAsDouble(chain.grid().widthMillis()) * (1 + 2 * PLAIN_MEASURE)
                  + ranked * 2 * SORTED_MEASURE);
    }
    return perRow;
  }

  private static LongStream bucketMillis(SummaryMerge merge, WindowChain chain) {
    int time = chain.getRowType().getFieldCount() - 1;
    return Stream.ofNullable(merge.buckets())
        .flatMap(buckets -> buckets.keys().stream())
        .flatMap(key -> BucketGrids.lengthMillis(key, time).stream())
        .mapToLong(Long::longValue);
  }

  private static double weight(Family family, boolean inRollUp) {
    if (isKeyed(family) && inRollUp) {
      return family.equals(Families.DISTINCT_VALUES) ? 2 * PLAIN_MEASURE : SKETCHED_MEASURE;
    }
    return PLAIN_FAMILIES.contains(family.name()) ? PLAIN_MEASURE : SORTED_MEASURE;
  }

  /** Returns the rows of a base table that a range holds, or none if it is not one. */
  private double rowsOf(RelNode rel) {
    SelectProject rows = SelectProject.of(rel);
    if (rows.slice() == null || !(rows.table().orElse(null) instanceof BaseTable)) {
      return 0;
    }
    UserDatabase.Source source = database.sourceOf(rows.base());
    return source.sizes().rowsPerSecond() * millis(rows.slice(), source) / 1000;
  }

  /** The newest window is never rolled up, and neither are rows that may still change. */
  private static double millis(Slice slice, UserDatabase.Source source) {
    double range = Math.min((double) slice.span().closed().rangeMillis(), historyMillis(source));
    if (!slice.isEdge()) {
      return range;
    }
    long unsettled =
        slice.part() == Slice.Part.TAIL
            ? Objects.requireNonNullElse(source.settlesMillis(), 0L)
            : 0;
    return Math.min(range, requireNonNull(slice.grid()).widthMillis() / 2.0 + (double) unsettled);
  }

  static double historyMillis(UserDatabase.Source source) {
    double rate = source.sizes().rowsPerSecond();
    return source.sizes() instanceof TableSizes.Stated || rate == 0
        ? Math.max(
            (double) Duration.ofDays(30).toMillis(),
            rate == 0 ? 0 : 1000 * source.facts().rows() / rate)
        : 1000 * TableSizes.rounded(source.facts().rows()) / rate;
  }

  private double upkeep(SummaryTumblingWindowChain chain) {
    UserDatabase.Source source = database.sourceOf(Coverage.of(chain).base());
    double events = source.sizes().rowsPerSecond();
    double written = rowsPerWindow(chain) * 1000 / chain.grid().widthMillis();
    double refresh =
        engine.nanosPerRow()
            * (events * (1 + weight(chain.summary().family(), true)) + written * ROW_WRITTEN);
    double bytes =
        bytes(written * historyMillis(source) / 1000, chain.summary().keys().cardinality() + 2);
    return (refresh + REFRESH_NANOS_PER_SECOND) / NANOS_PER_SECOND
        + CORES_PER_GIB_STORED * bytes / (1 << 30);
  }

  /** Returns what writers pay to log the windows of one width. */
  double ofLog(UserDatabase.Source source) {
    double events = source.settlesMillis() == null ? source.sizes().rowsPerSecond() : 0;
    return (Math.min(events, MOST_STATEMENTS_PER_SECOND) * NANOS_PER_STATEMENT_LOGGED
            + events * ROW_LOGGED * engine.nanosPerRow())
        / NANOS_PER_SECOND;
  }

  static double bytes(double rows, int columns) {
    return rows * (BYTES_PER_ROW + columns * BYTES_PER_COLUMN);
  }

  double rowsPerWindow(SummaryTumblingWindowChain chain) {
    return TableSizes.rounded(
        rowsIn(chain.grid().widthMillis(), chain, Traits.of(chain).parameters()));
  }

  /** Returns the rows that a chain's states take for a window of some width. */
  private double rowsIn(long widthMillis, SummaryTumblingWindowChain chain, Parameters size) {
    Coverage state = Coverage.of(chain);
    RelNode scan = Members.definition(state.base());
    TableSizes sizes = database.sourceOf(scan).sizes();
    double events = sizes.rowsPerSecond() * widthMillis / 1000;
    TableSizes.Keys keys = sizes.of(scan, state.keys(), state.conditions());
    double groups = keys.among(events);
    if (!isKeyed(state.family()) || groups == 0) {
      return groups;
    }
    double values =
        sizes
            .of(
                scan,
                ImmutableList.copyOf(Iterables.concat(state.keys(), state.arguments())),
                state.conditions())
            .among(events);
    if (state.family() instanceof DdSketch) {
      // As in the family: the logarithms of n values reach about √(2 ln n) to each side.
      double bins =
          Math.sqrt(2 * Math.log(2 + events * keys.share() / groups))
              / size.get("alpha").doubleValue();
      return Math.min(values, groups * bins);
    }
    // An estimate is worth its hashes only once values share registers.
    return state.family() instanceof Hll
        ? new TableSizes.Keys(1, Math.scalb(groups, size.get("lg_k").intValue())).among(values)
        : values;
  }

  @Override
  public double ofReading(RelNode producer, RelNode consumer) {
    return 0;
  }

  /** A roll-up covers all of its table, so that any range can be asked. */
  @Override
  public Problem.Price perMilliHeld(RelNode holder) {
    return Problem.Price.FREE;
  }

  @Override
  public long paidMillis(RelNode holder, long reachMillis) {
    return 0;
  }
}
