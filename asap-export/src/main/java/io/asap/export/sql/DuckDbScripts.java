package io.asap.export.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;

/**
 * The scripts for DuckDB, which has no triggers. A table holds the windows whose rows have settled,
 * and its view reads all later rows from the base table.
 */
final class DuckDbScripts {
  /** Two transactions that both write this row cannot both commit, so no window is added twice. */
  private static final String TAKE_TURN = "UPDATE asap_rollup.refreshed SET times = times + 1;";

  /** Fails outside UTC, and is otherwise false. */
  private static final String OUTSIDE_UTC =
      "CASE WHEN regexp_matches(current_setting('TimeZone'), '%s') THEN false ELSE error(%s) END"
          .formatted(
              SqlEngine.UTC,
              SqlText.literal("the roll-ups need a session in UTC; run SET TimeZone = 'UTC'"));

  private DuckDbScripts() {}

  /** Returns them, given the tables that earlier exports had and this one has not. */
  static Scripts of(List<RollUpTable> tables, Set<String> retired) {
    return new Scripts(
        """
        -- Roll-up tables, written by 'asap export'.
        -- It can be run again: it keeps the roll-ups that it lists, and drops those of an earlier export.
        SET TimeZone = 'UTC';
        BEGIN;
        CREATE SCHEMA IF NOT EXISTS asap_rollup;
        CREATE TABLE IF NOT EXISTS asap_rollup.refreshed AS SELECT 0::bigint AS times;
        %s
        %s
        %s
        COMMIT;
        """
            .formatted(
                TAKE_TURN,
                retired.stream().map(DuckDbScripts::drop).collect(joining()),
                tables.stream().map(DuckDbScripts::create).collect(joining("\n"))),
        """
        -- Adds the windows that have settled. Answers are right whether or not it runs.
        SET TimeZone = 'UTC';
        BEGIN;
        %s

        %s
        COMMIT;
        """
            .formatted(
                TAKE_TURN,
                tables.stream()
                    .map(
                        table ->
                            "INSERT INTO %s\n%s\nORDER BY 1;\n"
                                .formatted(SqlText.own(table.stored()), table.selectSettled(false)))
                    .collect(joining("\n"))),
        """
        -- Removes all that create.sql made. Put the original queries back first.
        DROP SCHEMA IF EXISTS asap_rollup CASCADE;
        """);
  }

  private static String drop(String stored) {
    return "DROP VIEW IF EXISTS asap_rollup.%s;\nDROP TABLE IF EXISTS asap_rollup.%s;\n"
        .formatted(SqlText.name(stored.replaceFirst("_\\w{8}$", "")), SqlText.name(stored));
  }

  private static String create(RollUpTable table) {
    return """
        %1$s
        CREATE TABLE IF NOT EXISTS %2$s AS
        %3$s
        ORDER BY 1;
        CREATE OR REPLACE VIEW %4$s AS
        %5$s
        UNION ALL
        SELECT * FROM %2$s
        UNION ALL
        %6$s;
        """
        .formatted(
            table.heading(),
            SqlText.own(table.stored()),
            table.selectSettled(true),
            SqlText.own(table.view()),
            guard(table),
            table.select(table.afterStored()));
  }

  /**
   * Returns a branch of the view that has no rows, and fails outside UTC. DuckDB would skip a
   * condition on a table where no row can match, and this branch if its columns were constants.
   */
  private static String guard(RollUpTable table) {
    return table.definition().getRowType().getFieldNames().stream()
        .map(column -> "never AS " + SqlText.name(column))
        .collect(
            joining(
                ", ",
                "SELECT ",
                "\nFROM (SELECT error('') AS never WHERE %s)".formatted(OUTSIDE_UTC)));
  }
}
