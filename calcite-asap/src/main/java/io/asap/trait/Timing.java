package io.asap.trait;

/** When a candidate does its work. */
public enum Timing {
  /** As rows arrive, or as event time passes the candidate's schedule. */
  INGESTION_TIME,
  /** When a query is asked. */
  QUERY_TIME;

  @Override
  public String toString() {
    return this == INGESTION_TIME ? "IngestionTime" : "QueryTime";
  }
}
