package io.asap.server.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.asap.series.Labels;
import java.util.HashMap;
import java.util.Map;

/** Reads the labels of a series in a reply of the API. */
public final class LabelsJson {
  private LabelsJson() {}

  public static Labels read(JsonNode object) {
    Map<String, String> labels = new HashMap<>();
    object.properties().forEach(label -> labels.put(label.getKey(), label.getValue().asText()));
    return Labels.copyOf(labels);
  }
}
