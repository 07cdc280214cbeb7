package io.asap.export.sql;

/** The files that create, refresh and drop an export's tables. */
record Scripts(String create, String refresh, String drop) {}
