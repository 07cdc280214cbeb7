package io.asap.export.sql;

import static java.util.stream.Collectors.joining;

import io.asap.rollup.Digests;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The scripts for PostgreSQL. In every snapshot, each window of a roll-up is either in its
 * {@linkplain ChangedWindows log} or stored as its rows now are. Its view reads the first kind from
 * the base table.
 */
final class PostgresScripts {
  private final List<RollUpTable> tables;
  private final List<ChangedWindows> logs;

  private PostgresScripts(List<RollUpTable> tables) {
    this.tables = tables;
    this.logs = ChangedWindows.of(tables);
  }

  static Scripts of(List<RollUpTable> tables) {
    return new Scripts(
        new PostgresScripts(tables).create(),
        """
        -- Brings the roll-ups up to date. Run it about once a minute, as their owner.
        -- Answers are right whether or not it runs. They only get slower without it.
        BEGIN ISOLATION LEVEL READ COMMITTED;
        SELECT asap_rollup.refresh();
        COMMIT;
        """,
        """
        -- Removes all that create.sql made: its schema, its triggers and its indexes.
        -- Put the original queries back first.
        \\set ON_ERROR_STOP on
        BEGIN;
        DROP SCHEMA IF EXISTS asap_rollup CASCADE;
        DO $asap$
        DECLARE
          own regclass;
        BEGIN
          FOR own IN SELECT oid FROM pg_class WHERE relkind = 'i' AND starts_with(relname, '%s') LOOP
            EXECUTE format('DROP INDEX %%s', own);
          END LOOP;
        END
        $asap$;
        COMMIT;
        """
            .formatted(TableFacts.INDEX_PREFIX));
  }

  private String create() {
    return """
        -- Roll-up tables, written by 'asap export'. Run this with psql, as the owner of the base tables.
        -- It can be run again: it keeps the roll-ups that it lists, and drops those of an earlier export.
        \\set ON_ERROR_STOP on
        SET TIME ZONE 'UTC';
        SET client_min_messages = warning;
        %s
        -- Step 1: log the windows that writers change. Writers wait for this step only.
        BEGIN ISOLATION LEVEL READ COMMITTED;
        CREATE SCHEMA IF NOT EXISTS asap_rollup;
        GRANT USAGE ON SCHEMA asap_rollup TO PUBLIC;
        CREATE TABLE IF NOT EXISTS asap_rollup.refresh_lock ();
        LOCK TABLE asap_rollup.refresh_lock IN EXCLUSIVE MODE;

        %s
        %s
        %s
        COMMIT;

        -- Step 2: fill the roll-ups. Each takes one pass over its base table.
        BEGIN ISOLATION LEVEL READ COMMITTED;
        LOCK TABLE asap_rollup.refresh_lock IN EXCLUSIVE MODE;
        %s
        %s
        -- Queries read these views, which are always current.
        %s
        %s
        -- The views above no longer read the earlier versions of their tables.
        %s
        COMMIT;
        """
        .formatted(
            each(sources(), PostgresScripts::index),
            PostgresGuard.FUNCTIONS,
            dropUnused(),
            each(logs, ChangedWindows::create),
            lockBaseTables(),
            each(tables, PostgresScripts::table),
            each(tables, this::view),
            refresh(),
            dropAll(
                "SELECT 'TABLE ' || oid::regclass FROM pg_class WHERE %s AND relname <> ALL (%s)"
                    .formatted(PostgresGuard.IS_STORED, array(tables, RollUpTable::stored))));
  }

  private List<UserDatabase.Source> sources() {
    return tables.stream().map(RollUpTable::source).distinct().toList();
  }

  private String lockBaseTables() {
    return sources().stream()
        .map(it -> "LOCK TABLE %s IN ACCESS SHARE MODE;\n".formatted(it.table().quoted()))
        .collect(joining());
  }

  private static String index(UserDatabase.Source source) {
    BaseTable base = source.table();
    return !source.facts().needsIndex()
        ? ""
        : """

          -- The edges of a range and the changed windows are read through this index.
          CREATE INDEX CONCURRENTLY IF NOT EXISTS %s ON %s (%s);
          """
            .formatted(
                TableFacts.INDEX_PREFIX + Digests.identifier("of", base.quoted() + base.timeName()),
                base.quoted(),
                SqlText.name(base.timeName()));
  }

  /**
   * A table whose changes were not logged for a time cannot be trusted, even if it is still wanted.
   */
  private String dropUnused() {
    return "-- Drop what this export does not use, and what may have missed a change.\n"
        + dropAll(
            """
            SELECT 'TABLE ' || oid::regclass FROM pg_class
            WHERE %s
              AND CASE WHEN left(relname, -9) <> ALL (%s) THEN true
                ELSE left(relname, -9) = ANY (%s)
                  AND asap_rollup.fault(obj_description(oid, 'pg_class'), true) IS NOT NULL END
            UNION ALL
            SELECT 'TABLE ' || oid::regclass FROM pg_class
            WHERE relnamespace = 'asap_rollup'::regnamespace AND relkind = 'r'
              AND obj_description(oid, 'pg_class') IS NULL AND relname <> 'refresh_lock'
              AND relname <> ALL (%s)
            UNION ALL
            SELECT 'FUNCTION ' || oid::regprocedure FROM pg_proc
            WHERE pronamespace = 'asap_rollup'::regnamespace AND prorettype = 'trigger'::regtype
              AND proname <> ALL (%s)
            """
                .formatted(
                    PostgresGuard.IS_STORED,
                    array(tables, RollUpTable::view),
                    array(logged().toList(), RollUpTable::view),
                    array(logged().toList(), ChangedWindows::logOf),
                    array(logs, ChangedWindows::function)));
  }

  private Stream<RollUpTable> logged() {
    return logs.stream().flatMap(log -> log.tables().stream());
  }

  private static String dropAll(String objects) {
    return "DO %s;\n"
        .formatted(
            SqlText.body(
                """
                DECLARE
                  unused text;
                BEGIN
                  FOREACH unused IN ARRAY ARRAY(
                %s)
                  LOOP
                    EXECUTE 'DROP ' || unused || ' CASCADE';
                  END LOOP;
                END
                """
                    .formatted(SqlText.indent(objects.strip(), 4))));
  }

  /**
   * With row-level security and no policy, only the owner can read it, whatever is granted by
   * default.
   */
  private static String table(RollUpTable table) {
    return """
        %1$s
        CREATE TABLE IF NOT EXISTS asap_rollup.%2$s AS
        %3$s
        ORDER BY 1;
        CREATE INDEX IF NOT EXISTS %2$s_at ON asap_rollup.%2$s (window_start);
        ALTER TABLE asap_rollup.%2$s ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;
        COMMENT ON TABLE asap_rollup.%2$s IS %4$s;
        ANALYZE asap_rollup.%2$s;
        %5$s\
        """
        .formatted(
            table.heading(),
            table.stored(),
            table.source().settlesMillis() == null
                ? table.select("true")
                : table.selectSettled(true),
            SqlText.literal(table.base().quoted()),
            table.source().settlesMillis() == null ? ChangedWindows.windowFunction(table) : "");
  }

  private String view(RollUpTable table) {
    String guard = PostgresGuard.of(table);
    String rows =
        table.source().settlesMillis() == null
            ? ChangedWindows.currentRows(table, guard)
            : "SELECT * FROM %s WHERE %s\nUNION ALL\n%s"
                .formatted(
                    SqlText.own(table.stored()),
                    guard,
                    table.select(table.afterStored() + " AND " + guard));
    return """
        DROP VIEW IF EXISTS %1$s;
        CREATE VIEW %1$s AS
        %2$s;
        GRANT SELECT ON %1$s TO PUBLIC;
        COMMENT ON VIEW %1$s IS %3$s;
        """
        .formatted(
            SqlText.own(table.view()), rows, SqlText.literal(DeployedRollUps.describe(table)));
  }

  /**
   * The work is a function of its own, so that a refresh which waited for this script runs the new
   * one.
   */
  private String refresh() {
    String settled =
        tables.stream()
            .filter(table -> table.source().settlesMillis() != null)
            .map(
                table ->
                    "INSERT INTO %s\n%s;\n"
                        .formatted(SqlText.own(table.stored()), table.selectSettled(false)))
            .collect(joining());
    String rebuild =
        """
        #variable_conflict use_column
        DECLARE
          asap_windows timestamp[];
          asap_window timestamp;
          asap_newest timestamp;
        BEGIN
        %s
        END
        """
            .formatted(
                SqlText.indent(
                    (lockBaseTables() + each(logs, ChangedWindows::rebuild) + settled).strip(), 2));
    return """
        CREATE OR REPLACE FUNCTION asap_rollup.rebuild() RETURNS void LANGUAGE plpgsql
        SET TimeZone = 'UTC' SET search_path FROM CURRENT SET jit = off AS %s;

        CREATE OR REPLACE FUNCTION asap_rollup.refresh() RETURNS void LANGUAGE plpgsql AS $asap$
        BEGIN
          IF current_setting('transaction_isolation') <> 'read committed' THEN
            RAISE 'asap_rollup.refresh() needs the isolation level READ COMMITTED';
          END IF;
          LOCK TABLE asap_rollup.refresh_lock IN EXCLUSIVE MODE;
          PERFORM asap_rollup.rebuild();
        END
        $asap$;
        REVOKE ALL ON FUNCTION asap_rollup.refresh(), asap_rollup.rebuild() FROM PUBLIC;
        """
        .formatted(SqlText.body(rebuild));
  }

  private static <T> String each(List<T> items, Function<T, String> text) {
    return items.stream().map(text).filter(Predicate.not(String::isEmpty)).collect(joining("\n"));
  }

  private static <T> String array(List<T> items, Function<T, String> name) {
    return items.stream()
        .map(name)
        .distinct()
        .map(SqlText::literal)
        .collect(joining(",\n    ", "ARRAY[\n    ", "]::name[]"));
  }
}
