package io.asap.database;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.google.common.base.Throwables;
import io.asap.workload.InputException;
import java.io.IOException;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import org.apache.calcite.config.CalciteConnectionConfigImpl;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.model.JsonCustomSchema;
import org.apache.calcite.model.JsonJdbcSchema;
import org.apache.calcite.model.JsonRoot;
import org.apache.calcite.model.JsonSchema;
import org.apache.calcite.model.ModelHandler;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/**
 * The databases of a Calcite model. Their URLs are checked before Calcite opens them, since its
 * pool and the drivers print a URL that they cannot use, password and all.
 */
public final class ModelDatabases {
  private static final String URL = "jdbcUrl";
  private static final String DRIVER = "jdbcDriver";

  /** A schema of the model, and where its tables are in the database. */
  private record Postgres(String name, @Nullable String catalog, @Nullable String schema) {}

  private final List<String> urls = new ArrayList<>();
  private final List<Postgres> postgres = new ArrayList<>();

  /** Checks the model that a connection's properties name, or spell out as one schema. */
  public ModelDatabases(Properties properties) {
    String model = new CalciteConnectionConfigImpl(properties).model();
    if (model == null) {
      String name = new CalciteConnectionConfigImpl(properties).schema();
      checkOperand(
          "model",
          Objects.requireNonNullElse(name, "adhoc"),
          key -> properties.get("schema." + key));
    } else {
      schemas(model).forEach(this::check);
    }
  }

  private static List<JsonSchema> schemas(String model) {
    List<JsonSchema> schemas = new ArrayList<>();
    try {
      // Calcite parses the model, but opens nothing.
      var unused =
          new ModelHandler(CalciteSchema.createRootSchema(false).plus(), model) {
            @Override
            public void visit(JsonRoot root) {
              schemas.addAll(root.schemas);
            }
          };
    } catch (JsonProcessingException e) {
      // The parser's message quotes the text.
      JsonLocation at = Objects.requireNonNullElse(e.getLocation(), JsonLocation.NA);
      throw new InputException(
          "model: line %d, column %d: %s"
              .formatted(
                  at.getLineNr(),
                  at.getColumnNr(),
                  e instanceof UnrecognizedPropertyException unknown
                      ? "unknown key '%s'; check its spelling".formatted(unknown.getPropertyName())
                      : "this is no Calcite model; check the syntax there, and the keys that it needs"));
    } catch (IOException e) {
      throw new InputException("model: cannot read %s; check the path".formatted(e.getMessage()));
    }
    return schemas;
  }

  private void check(JsonSchema schema) {
    String place = "model: schema '" + schema.name + "'";
    if (schema instanceof JsonJdbcSchema jdbc) {
      check(place, jdbc.jdbcUrl, jdbc.jdbcDriver);
      note(jdbc.jdbcUrl, new Postgres(jdbc.name, jdbc.jdbcCatalog, jdbc.jdbcSchema));
    } else if (schema instanceof JsonCustomSchema custom && custom.operand != null) {
      checkOperand(place, custom.name, custom.operand::get);
    }
  }

  private void checkOperand(String place, String name, Function<String, @Nullable Object> operand) {
    check(place, operand.apply(URL), operand.apply(DRIVER));
    note(
        operand.apply(URL),
        new Postgres(
            name, (String) operand.apply("jdbcCatalog"), (String) operand.apply("jdbcSchema")));
  }

  private void note(@Nullable Object url, Postgres schema) {
    if (url != null && DatabaseUrl.isPostgresql(url.toString())) {
      postgres.add(schema);
    }
  }

  /** Returns whether a schema is PostgreSQL's, whose numbers do not fit Calcite's own types. */
  public boolean hasPostgres() {
    return !postgres.isEmpty();
  }

  /** Gives the PostgreSQL schemas that Calcite has opened the types that the database has. */
  public void widenDecimals(SchemaPlus root) {
    postgres.forEach(each -> DatabaseSchema.replace(root, each.name, each.catalog, each.schema));
  }

  private void check(String place, @Nullable Object url, @Nullable Object driver) {
    if (url == null) {
      return;
    }
    urls.add(url.toString());
    try {
      if (!hasDriver(DatabaseUrl.parse(url.toString()).address(), driver)) {
        throw new InputException(
            "no driver takes the url; check it, and that the driver is on the class path");
      }
    } catch (InputException e) {
      throw e.at(place);
    }
  }

  private static boolean hasDriver(String address, @Nullable Object name) {
    try {
      Driver driver =
          name == null
              ? DriverManager.getDriver(address)
              : Class.forName(
                      name.toString(), false, Thread.currentThread().getContextClassLoader())
                  .asSubclass(Driver.class)
                  .getConstructor()
                  .newInstance();
      return driver.acceptsURL(address);
    } catch (SQLException | ReflectiveOperationException | ClassCastException e) {
      return false;
    }
  }

  /** Refuses with the gist of a failure that is a database's, or that would show a password. */
  public void explain(Exception failure) {
    String trace = Throwables.getStackTraceAsString(failure);
    if (!hide(trace).equals(trace)
        || Throwables.getCausalChain(failure).stream()
            .skip(1)
            .anyMatch(SQLException.class::isInstance)) {
      throw new InputException(
          "model: cannot connect: %s; check the url, the user and the password"
              .formatted(hide(String.valueOf(Throwables.getRootCause(failure).getMessage()))));
    }
  }

  private String hide(String text) {
    String hidden = text;
    for (String url : urls) {
      hidden = DatabaseUrl.hide(url, hidden);
    }
    return hidden;
  }
}
