package io.asap.trait;

import io.asap.family.Family;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.AbstractSqlType;
import org.apache.calcite.sql.type.SqlTypeName;

/** The type of a column of states. It names the family, so two families never share a group. */
public final class StateType extends AbstractSqlType {
  private final Family family;

  @SuppressWarnings("this-escape")
  public StateType(Family family) {
    super(SqlTypeName.OTHER, false, null);
    this.family = family;
    computeDigest();
  }

  /** Returns the family of the states that an operator yields, or nothing if it yields rows. */
  public static Optional<Family> familyOf(RelNode rel) {
    List<RelDataTypeField> fields = rel.getRowType().getFieldList();
    for (int i = fields.size() - 1; i >= 0; i--) {
      if (fields.get(i).getType() instanceof StateType state) {
        return Optional.of(state.family);
      }
    }
    return Optional.empty();
  }

  @Override
  protected void generateTypeString(StringBuilder text, boolean withDetail) {
    text.append("STATE(").append(family.name()).append(')');
  }
}
