package io.asap.tests.optimizer;

import io.asap.accuracy.Target;
import io.asap.time.Schedule;
import io.asap.workload.EventTable;
import io.asap.workload.Query;
import io.asap.workload.Workload;
import java.util.OptionalDouble;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.Ord;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.schema.impl.AggregateFunctionImpl;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.tools.RelConversionException;
import org.apache.calcite.tools.ValidationException;

/** A user's own Calcite: an event table {@code TRIPS}, a table {@code CITIES}, and stock SQL. */
public final class StockAlgebra {
  static final String HOUR = "ts > CURRENT_TIMESTAMP - INTERVAL '1' HOUR";

  final SchemaPlus schema = Frameworks.createRootSchema(false);

  StockAlgebra() {
    schema.add("TRIPS", new Trips());
    schema.add("CITIES", new Cities());
    schema.add("PRODUCT", AggregateFunctionImpl.create(Product.class));
    schema.add("TWICE", ScalarFunctionImpl.create(Product.class, "twice"));
  }

  RelBuilder builder() {
    return RelBuilder.create(Frameworks.newConfigBuilder().defaultSchema(schema).build());
  }

  /** Converts SQL with nothing of ASAP's. */
  RelNode rel(String sql) {
    org.apache.calcite.tools.Planner calcite =
        Frameworks.getPlanner(Frameworks.newConfigBuilder().defaultSchema(schema).build());
    try {
      return calcite.rel(calcite.validate(calcite.parse(sql.replace("$hour", HOUR)))).project();
    } catch (SqlParseException | ValidationException | RelConversionException e) {
      throw new AssertionError(e);
    }
  }

  static Workload workload(Target target, RelNode... queries) {
    return Workload.of(
        Ord.zip(queries).stream()
            .map(query -> new Query("q" + query.i, "", query.e, Schedule.every(60_000), target))
            .toArray(Query[]::new));
  }

  private static final class Trips extends AbstractTable implements EventTable {
    @Override
    public String name() {
      return "TRIPS";
    }

    @Override
    public int timeColumn() {
      return 0;
    }

    @Override
    public OptionalDouble rowsPerSecond() {
      return OptionalDouble.of(1000);
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("TS", SqlTypeName.TIMESTAMP, 3)
          .add("CITY", SqlTypeName.VARCHAR)
          .add("KM", SqlTypeName.BIGINT)
          .add("FARE", SqlTypeName.DOUBLE)
          .build();
    }
  }

  private static final class Cities extends AbstractTable implements ScannableTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("NAME", SqlTypeName.VARCHAR)
          .add("COUNTRY", SqlTypeName.VARCHAR)
          .build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext root) {
      return Linq4j.asEnumerable(new Object[][] {{"oslo", "no"}, {"bergen", "no"}, {"東京", "jp"}});
    }
  }

  /** Functions of the user's. */
  public static final class Product {
    public static long init() {
      return 1;
    }

    public static long add(long product, long value) {
      return product * value;
    }

    public static long result(long product) {
      return product;
    }

    public static double twice(double value) {
      return 2 * value;
    }
  }
}
