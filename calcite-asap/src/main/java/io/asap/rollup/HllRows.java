package io.asap.rollup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.asap.function.JavaFunction;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A HyperLogLog as a row for each register that is not empty.
 *
 * <p>A row keeps its least hash whole, and not just the leading zeros. The estimate of maximum
 * likelihood then has a closed form, with a standard error of 1/√k where HyperLogLog's is 1.04/√k.
 * The greatest hash shows whether two values share a register, so small counts are all but exact.
 */
public record HllRows(RexNode value, int lgK) implements KeyedState {
  /** Gives a hash from 0 to 2^63. An engine may use any good hash, as long as it keeps to it. */
  public static final JavaFunction FINGERPRINT =
      JavaFunction.strict(
          "FINGERPRINT",
          ReturnTypes.BIGINT,
          arguments ->
              Hashing.farmHashFingerprint64().hashString(arguments[0].toString(), UTF_8).asLong()
                  >>> 1);

  /**
   * Three values in one register are counted as two, which is rarer than this but not by any
   * margin.
   */
  static final double LEAST_FAILURE_PROBABILITY = 1e-3;

  private static final int SPARSE_SHARE = 16;

  /** Returns whether equal values of a type have equal texts, of which the hash is taken. */
  static boolean takes(RelDataType type) {
    return SqlTypeUtil.isIntType(type) || type.getSqlTypeName() == SqlTypeName.VARCHAR;
  }

  @Override
  public RexNode key(RelBuilder builder) {
    return builder.call(
        SqlStdOperatorTable.MOD, builder.call(FINGERPRINT, value), builder.literal(1 << lgK));
  }

  @Override
  public List<RowMeasure> measures(RelBuilder builder) {
    RexNode hash = builder.call(FINGERPRINT, value);
    return List.of(
        RowMeasure.of(SqlStdOperatorTable.MIN, hash), RowMeasure.of(SqlStdOperatorTable.MAX, hash));
  }

  @Override
  public void read(RelBuilder builder, int keys, List<RowMeasure> results) {
    RexNode least = builder.field(keys + 1);
    builder.aggregate(
        builder.groupKey(ImmutableBitSet.range(keys)),
        builder.count(least).as("filled"),
        builder
            .count(
                PlainMerge.when(builder, builder.lessThan(least, builder.field(keys + 2)), least))
            .as("shared"),
        builder.sum(PlainMerge.asDouble(builder.getRexBuilder(), least)).as("hashes"));
    RexNode filled = builder.field(keys);
    RexNode registers = builder.literal(1 << lgK);
    // An empty register counts as a hash of 1, on a scale from 0 to 1.
    RexNode hashes =
        builder.call(
            SqlStdOperatorTable.PLUS,
            PlainMerge.quotient(builder, builder.field(keys + 2), builder.literal(0x1p63)),
            builder.call(SqlStdOperatorTable.MINUS, registers, filled));
    RexNode estimate =
        builder.call(
            SqlStdOperatorTable.MULTIPLY,
            registers,
            PlainMerge.quotient(builder, builder.cast(filled, SqlTypeName.DOUBLE), hashes));
    RexNode count =
        builder.call(
            SqlStdOperatorTable.CASE,
            builder.lessThan(filled, builder.literal((1 << lgK) / SPARSE_SHARE)),
            builder.call(SqlStdOperatorTable.PLUS, filled, builder.field(keys + 1)),
            builder.cast(
                builder.call(
                    SqlStdOperatorTable.FLOOR,
                    builder.call(SqlStdOperatorTable.PLUS, estimate, builder.literal(0.5))),
                SqlTypeName.BIGINT));
    builder.project(Iterables.concat(builder.fields(ImmutableBitSet.range(keys)), List.of(count)));
  }
}
