package io.asap.export.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multimaps;
import io.asap.rollup.Digests;
import io.asap.time.Durations;
import java.util.List;
import java.util.Map;
import org.apache.calcite.util.Util;

/**
 * The logs in which PostgreSQL's triggers note the windows that a statement changed: one for each
 * width of a base table's roll-ups.
 *
 * <p>A writer only appends, in its own transaction, and so waits for nobody. A refresh deletes the
 * entries that it sees and then rebuilds their windows. An entry that it did not see stays.
 */
record ChangedWindows(UserDatabase.Source source, List<RollUpTable> tables) {
  private static final ImmutableMap<String, String> EVENTS =
      ImmutableMap.of(
          "insert", "INSERT ON %s REFERENCING NEW TABLE AS changed",
          "update_from", "UPDATE ON %s REFERENCING OLD TABLE AS changed",
          "update_to", "UPDATE ON %s REFERENCING NEW TABLE AS changed",
          "delete", "DELETE ON %s REFERENCING OLD TABLE AS changed",
          "truncate", "TRUNCATE ON %s");

  static final int TRIGGERS = EVENTS.size();

  static List<ChangedWindows> of(List<RollUpTable> tables) {
    return Multimaps.asMap(Multimaps.index(tables, RollUpTable::source)).entrySet().stream()
        .filter(entry -> entry.getKey().settlesMillis() == null)
        .map(entry -> new ChangedWindows(entry.getKey(), entry.getValue()))
        .toList();
  }

  static String logOf(RollUpTable table) {
    return Digests.identifier(
        "changed %s %s"
            .formatted(Durations.format(table.widthMillis()), Util.last(table.base().path())),
        table.base().quoted() + table.time() + table.rollUp().grid());
  }

  private Map<String, List<RollUpTable>> byLog() {
    return Multimaps.asMap(Multimaps.index(tables, ChangedWindows::logOf));
  }

  String function() {
    return Digests.identifier("log " + Util.last(source.table().path()), source.table().quoted());
  }

  String create() {
    String base = source.table().quoted();
    StringBuilder logs = new StringBuilder();
    StringBuilder inserts = new StringBuilder();
    byLog()
        .forEach(
            (log, readers) -> {
              RollUpTable any = readers.get(0);
              logs.append(
                  """
                  CREATE TABLE IF NOT EXISTS %1$s (window_start timestamp NOT NULL);
                  ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;
                  """
                      .formatted(SqlText.own(log)));
              // A writer's session may be in any zone.
              String time =
                  "changed." + any.time() + (source.facts().isZoned() ? " AT TIME ZONE 'UTC'" : "");
              inserts.append(
                  "INSERT INTO %s\nSELECT DISTINCT %s FROM changed WHERE changed.%s IS NOT NULL;\n"
                      .formatted(SqlText.own(log), any.window(time), any.time()));
            });
    String code =
        """
        #variable_conflict use_column
        DECLARE
          asap_stored regclass;
        BEGIN
          IF TG_OP = 'TRUNCATE' THEN
            -- Older snapshots see a truncated table as empty, and must see its roll-ups so too.
            FOR asap_stored IN SELECT oid FROM pg_class
              WHERE relnamespace = 'asap_rollup'::regnamespace AND obj_description(oid, 'pg_class') = %s
            LOOP
              EXECUTE format('TRUNCATE %%s', asap_stored);
            END LOOP;
            RETURN NULL;
          END IF;
        %s
          RETURN NULL;
        END
        """
            .formatted(SqlText.literal(base), SqlText.indent(inserts.toString().strip(), 2));
    StringBuilder script =
        new StringBuilder(
            """
            %1$s
            %2$sCREATE OR REPLACE FUNCTION %3$s() RETURNS trigger LANGUAGE plpgsql
            SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %4$s;
            REVOKE ALL ON FUNCTION %3$s() FROM PUBLIC;
            """
                .formatted(
                    SqlText.comment(
                        "The windows of " + base + " that have changed since the last refresh."),
                    logs,
                    SqlText.own(function()),
                    SqlText.body(code)));
    EVENTS.forEach(
        (name, event) ->
            script.append(
                """
                CREATE OR REPLACE TRIGGER asap_rollup_%1$s AFTER %2$s
                FOR EACH STATEMENT EXECUTE FUNCTION %3$s();
                ALTER TABLE %4$s ENABLE ALWAYS TRIGGER asap_rollup_%1$s;
                """
                    .formatted(name, event.formatted(base), SqlText.own(function()), base)));
    return script.toString();
  }

  /**
   * Returns the query of a roll-up's view. Through an array, the planner expects few changed
   * windows however stale the log's statistics are.
   */
  static String currentRows(RollUpTable table, String guard) {
    return """
        WITH asap_changed AS (SELECT unnest(ARRAY(SELECT DISTINCT window_start FROM %1$s)) AS window_start)
        SELECT * FROM %2$s
        WHERE window_start NOT IN (SELECT window_start FROM asap_changed)
          AND %3$s
        UNION ALL
        SELECT asap_changed.window_start%4$s
        FROM asap_changed, %2$s_of(asap_changed.window_start) AS fresh
        WHERE %3$s\
        """
        .formatted(
            SqlText.own(logOf(table)),
            SqlText.own(table.stored()),
            guard,
            table.rollUp().columns().stream()
                .skip(1)
                .map(column -> ", fresh." + SqlText.name(column))
                .collect(joining()));
  }

  /**
   * Returns the function that computes one window of a roll-up. Inlined, it would be priced at a
   * share of the whole table, and PostgreSQL would compile each query for longer than that runs.
   * Its range is closed, so that the window of {@code infinity} holds that time.
   */
  static String windowFunction(RollUpTable table) {
    return """
        CREATE OR REPLACE FUNCTION %1$s_of(timestamp) RETURNS SETOF %1$s
        LANGUAGE sql STABLE PARALLEL RESTRICTED ROWS %2$d SET jit = off
        BEGIN ATOMIC
        %3$s;
        END;
        GRANT EXECUTE ON FUNCTION %1$s_of TO PUBLIC;
        """
        .formatted(
            SqlText.own(table.stored()),
            (long) Math.ceil(Math.max(1, table.rollUp().rowsPerWindow())),
            SqlText.indent(
                table.select(
                    "%s BETWEEN $1 AND $1 + %s - interval '1 microsecond'"
                        .formatted(table.time(), table.width())),
                2));
  }

  /**
   * Returns the refresh's statements. A window that is still filling stays in the log, as one
   * entry.
   */
  String rebuild() {
    StringBuilder code =
        new StringBuilder(
            "\nasap_newest := least(now(), (SELECT max(%s) FROM %s));\n"
                .formatted(tables.get(0).time(), source.table().quoted()));
    byLog()
        .forEach(
            (log, readers) ->
                code.append(
                    """

                    WITH seen AS (DELETE FROM %1$s RETURNING window_start)
                    SELECT ARRAY(SELECT DISTINCT window_start FROM seen ORDER BY 1) INTO asap_windows;
                    FOREACH asap_window IN ARRAY asap_windows LOOP
                      IF asap_window + %2$s > asap_newest THEN
                        INSERT INTO %1$s VALUES (asap_window);
                        CONTINUE;
                      END IF;
                    %3$s
                    END LOOP;
                    """
                        .formatted(
                            SqlText.own(log),
                            readers.get(0).width(),
                            SqlText.indent(
                                readers.stream()
                                    .map(ChangedWindows::replaceWindow)
                                    .collect(joining("\n")),
                                2))));
    return code.toString();
  }

  private static String replaceWindow(RollUpTable table) {
    return "DELETE FROM %1$s WHERE window_start = asap_window;\nINSERT INTO %1$s SELECT * FROM %1$s_of(asap_window);"
        .formatted(SqlText.own(table.stored()));
  }
}
