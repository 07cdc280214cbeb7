package io.asap.calibration;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.asap.cost.CostConstants;
import io.asap.input.TextFiles;
import io.asap.input.Yaml;
import io.asap.input.YamlValue;
import io.asap.workload.InputException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads cost constants from a file in the format that {@link CostConstants#text} writes. */
public final class CostFile {
  private static final String VERSION = "version";

  /** Far above any real value, and low enough that no sum of products overflows. */
  private static final double LARGEST = 1e9;

  /** Version 1 has these too. They price steps that the runtime does not take, and are skipped. */
  private static final ImmutableSet<String> UNUSED =
      ImmutableSet.of(
          "push_row_nanos",
          "seek_nanos",
          "cold_seek_nanos",
          "unpack_nanos",
          "stored_row_nanos",
          "cold_row_nanos",
          "series_nanos",
          "expression_nanos",
          "labels_lookup_nanos",
          "join_nanos",
          "recent_sample_bytes");

  private CostFile() {}

  /**
   * Returns the default constants, with those that the file gives in their place.
   *
   * @throws InputException if the file is faulty
   */
  public static CostConstants read(Path file) {
    List<YamlValue> documents = Yaml.parse(file, TextFiles.read(file));
    if (documents.size() > 1) {
      throw documents.get(1).fault("a costs file is one document; remove the '---' above");
    }
    if (documents.isEmpty()
        || !documents.get(0).isMapping()
        || documents.get(0).get(VERSION).isEmpty()) {
      throw new InputException(
          "%s: this is no costs file; write one with 'asap calibrate', or start it with 'version: %d'"
              .formatted(file, CostConstants.VERSION));
    }
    YamlValue document = documents.get(0);
    YamlValue version = document.require(VERSION);
    if (version.number() != CostConstants.VERSION) {
      throw version.fault(
          "this is version %s of the costs file, and only %d is read; run 'asap calibrate' again"
              .formatted(version.text(), CostConstants.VERSION));
    }
    List<String> keys = CostConstants.keys();
    // The error for an unknown key must not propose one that would be skipped.
    Set<String> skipped = Sets.intersection(UNUSED, document.entries().keySet());
    document.allowKeys(ImmutableList.copyOf(Iterables.concat(List.of(VERSION), keys, skipped)));
    Map<String, YamlValue> given = Maps.filterKeys(document.entries(), keys::contains);
    return CostConstants.DEFAULT.with(Maps.transformValues(given, CostFile::constant));
  }

  private static double constant(YamlValue value) {
    if (value.atLeast(0) > LARGEST) {
      throw value.fault(value.text() + " is too large; a constant is at most 1e9");
    }
    return value.number();
  }
}
