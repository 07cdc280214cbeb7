package io.asap.export.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.asap.workload.InputException;
import java.util.List;

/**
 * What an export promises, as {@code asap verify} and the next export read it from the folder.
 *
 * @param tables the stored tables of this export and of the earlier ones in its folder
 */
record SqlManifest(int version, SqlEngine engine, List<String> tables, List<Promised> queries) {
  static final String FILE = "asap.sql.manifest";
  static final int VERSION = 1;

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

  /**
   * A rewritten query.
   *
   * @param reference a statement for its true answer
   * @param errors the relative error that each column may have
   */
  record Promised(
      String name, String file, String reference, List<Double> errors, double failureProbability) {}

  static SqlManifest parse(String text) {
    try {
      SqlManifest manifest = JSON.readValue(text, SqlManifest.class);
      if (manifest != null && manifest.version == VERSION) {
        return manifest;
      }
      throw new InputException(FILE + " is of another release; export again into a new folder");
    } catch (JsonProcessingException e) {
      throw new InputException(FILE + " is damaged; export again into a new folder", e);
    }
  }

  String text() {
    return JSON.valueToTree(this).toPrettyString() + "\n";
  }
}
