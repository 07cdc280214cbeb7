package io.asap.load;

import io.asap.accuracy.Target;
import io.asap.sql.Dialect;
import io.asap.time.Schedule;
import io.asap.workload.InputException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * A query as a file states it.
 *
 * @param place {@code file:line}
 * @param imported whether it comes from a file that was not written for ASAP, so that a fault in it
 *     refuses this query alone
 * @param own what the query itself says, which an accuracy hint in its text must agree with
 * @param inherited the defaults in force where it stands
 */
public record DeclaredQuery(
    String name,
    String place,
    Language language,
    String text,
    boolean imported,
    Settings own,
    Settings inherited,
    Provenance provenance) {

  /** The language of a query's text. */
  public enum Language {
    PROMQL,
    SQL,
    /** Something that stands where a query could, but is neither. It is skipped. */
    OTHER
  }

  /** Returns an imported PromQL query. */
  public static DeclaredQuery promql(
      String name,
      String place,
      String text,
      Settings own,
      Settings inherited,
      Provenance provenance) {
    return new DeclaredQuery(name, place, Language.PROMQL, text, true, own, inherited, provenance);
  }

  /** Returns something in an imported file that is not asked as PromQL or SQL. */
  public static DeclaredQuery skipped(String name, String place, String text, String reason) {
    return new DeclaredQuery(
        name,
        place,
        Language.OTHER,
        text,
        true,
        Settings.NONE,
        Settings.NONE,
        new Provenance("", reason, Set.of(), null, null));
  }

  public Dialect dialect() {
    return Objects.requireNonNullElse(own.orElse(inherited).dialect(), Dialect.WORKLOAD);
  }

  public Schedule schedule() {
    return own.orElse(inherited).schedule(imported);
  }

  /**
   * Returns the target, given what the query's text asks for and what it implies if nothing does.
   */
  public Target target(Optional<Target> hinted, Optional<Target> implied) {
    if (hinted.isPresent() && own.accuracy() != null && !hinted.get().equals(own.accuracy())) {
      throw new InputException("its ACCURACY hint and its 'accuracy' differ; keep one");
    }
    return hinted.orElse(
        Objects.requireNonNullElse(own.orElse(inherited).accuracy(), implied.orElse(Target.EXACT)));
  }

  DeclaredQuery named(String name) {
    return new DeclaredQuery(name, place, language, text, imported, own, inherited, provenance);
  }
}
