package io.asap.server.ingest;

import io.asap.series.Labels;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What senders add to the labels of their series.
 *
 * @param external taken off each series that has them
 * @param replica the label that tells the senders of a high-availability pair apart
 * @param exclusive external labels with any other value of which a series is another replica's
 * @param usable false if a series cannot be told from what is sent, so that writes are left out
 */
public record SenderLabels(
    Labels external, @Nullable String replica, Set<String> exclusive, boolean usable) {
  public static final SenderLabels NONE = of(Labels.EMPTY, null);

  public static SenderLabels of(Labels external, @Nullable String replica) {
    return new SenderLabels(external, replica, Set.of(), true);
  }

  public SenderLabels unusable() {
    return new SenderLabels(external, replica, exclusive, false);
  }
}
