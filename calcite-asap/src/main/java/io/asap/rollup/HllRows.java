package io.asap.rollup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.asap.family.Parameters;
import io.asap.function.JavaFunction;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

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

  /**
   * Returns the state of a distinct count: a sketch if that has a size, and if equal values have
   * equal texts, of which the hash is taken. Else the count is exact.
   */
  static KeyedState orExact(RexNode value, Parameters size) {
    RelDataType type = value.getType();
    return !size.equals(Parameters.NONE)
            && (SqlTypeUtil.isIntType(type) || type.getSqlTypeName() == SqlTypeName.VARCHAR)
        ? new HllRows(value, size.get("lg_k").intValue())
        : new DistinctRows(value);
  }

  @Override
  public RexNode key(RollUpBuilder b) {
    return b.call(SqlStdOperatorTable.MOD, b.call(FINGERPRINT, value), b.literal(1 << lgK));
  }

  @Override
  public List<RowMeasure> measures(RollUpBuilder b) {
    RexNode hash = b.call(FINGERPRINT, value);
    return List.of(
        RowMeasure.of(SqlStdOperatorTable.MIN, hash), RowMeasure.of(SqlStdOperatorTable.MAX, hash));
  }

  @Override
  public void read(RollUpBuilder b, int keys, List<RowMeasure> results) {
    RexNode least = b.field(keys + 1);
    b.aggregateByKeys(
        keys,
        List.of(
            b.count(least).as("filled"),
            b.count(b.when(b.lessThan(least, b.field(keys + 2)), least)).as("shared"),
            b.sum(b.asDouble(least)).as("hashes")));
    RexNode filled = b.field(keys);
    RexNode registers = b.literal(1 << lgK);
    // An empty register counts as a hash of 1, on a scale from 0 to 1.
    RexNode hashes =
        b.plus(b.quotient(b.field(keys + 2), b.literal(0x1p63)), b.minus(registers, filled));
    RexNode estimate = b.times(registers, b.quotient(b.cast(filled, SqlTypeName.DOUBLE), hashes));
    RexNode rounded = b.call(SqlStdOperatorTable.FLOOR, b.plus(estimate, b.literal(0.5)));
    RexNode isSparse = b.lessThan(filled, b.literal((1 << lgK) / SPARSE_SHARE));
    RexNode counted = b.plus(filled, b.field(keys + 1));
    b.projectAfterKeys(
        keys, List.of(b.choose(isSparse, counted, b.cast(rounded, SqlTypeName.BIGINT))));
  }
}
