package io.asap.export.sql;

/**
 * The check with which each read of a roll-up starts, so that it fails where it could be wrong or
 * forbidden.
 */
final class PostgresGuard {
  /** Selects the roll-ups' tables in {@code pg_class}. The comment of each names its base table. */
  static final String IS_STORED =
      "relnamespace = 'asap_rollup'::regnamespace AND relkind = 'r' AND obj_description(oid, 'pg_class') IS NOT NULL";

  static final String FUNCTIONS =
      """
      -- Says why this session may not use the roll-ups of a table, or gives NULL if it may.
      CREATE OR REPLACE FUNCTION asap_rollup.fault(base text, is_logged boolean) RETURNS text
      LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp AS $asap$
      DECLARE
        id oid := base::regclass;
      BEGIN
        RETURN CASE
          WHEN NOT has_table_privilege(id, 'SELECT') THEN 'permission to read it is denied'
          WHEN current_setting('TimeZone') !~* '%s'
            THEN 'the session is not in UTC; run SET TIME ZONE ''UTC'', or set that for the role'
          WHEN (SELECT relrowsecurity FROM pg_class WHERE oid = id)
            THEN 'it has row-level security; put the original queries back'
          WHEN is_logged AND (EXISTS (SELECT FROM pg_inherits WHERE inhrelid = id)
              OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = id))
            THEN 'triggers miss the changes of an inherited table; put the original queries back'
          WHEN is_logged AND (SELECT count(*) FROM pg_trigger
              WHERE tgrelid = id AND starts_with(tgname, 'asap_rollup_') AND tgenabled = 'A') < %d
            THEN 'its triggers are missing or were switched off; run create.sql again'
        END;
      END
      $asap$;

      CREATE OR REPLACE FUNCTION asap_rollup.usable(base text, is_logged boolean, stored regclass) RETURNS boolean
      LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS $asap$
      DECLARE
        fault text := asap_rollup.fault(base, is_logged);
      BEGIN
        IF NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = stored) THEN
          fault := 'they are newer than this transaction; start another';
        END IF;
        IF fault IS NOT NULL THEN
          RAISE 'cannot use the roll-ups of %%: %%', base, fault;
        END IF;
        RETURN true;
      END
      $asap$;
      GRANT EXECUTE ON FUNCTION asap_rollup.fault, asap_rollup.usable TO PUBLIC;
      """
          .formatted(SqlEngine.UTC, ChangedWindows.TRIGGERS);

  private PostgresGuard() {}

  /**
   * Returns a condition that is tested once for each query, when it runs and not when it is
   * planned.
   */
  static String of(RollUpTable table) {
    return "(SELECT asap_rollup.usable(%s, %s, '%s'))"
        .formatted(
            SqlText.literal(table.base().quoted()),
            table.source().settlesMillis() == null,
            SqlText.own(table.stored()));
  }
}
