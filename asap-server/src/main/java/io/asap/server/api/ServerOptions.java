package io.asap.server.api;

import io.asap.input.ServerAccess;
import io.asap.series.Labels;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a server is set up.
 *
 * @param dataFolder null to keep everything in memory
 * @param token what a client must present as a bearer token, or null to let anyone in
 * @param externalLabels what the sender adds to each series that it writes
 * @param replicaLabel the label that tells the senders of a high-availability pair apart
 * @param auditShare the share of answers that is checked against the upstream
 * @param learns whether queries that the files lack are planned once they are asked
 */
public record ServerOptions(
    InetSocketAddress address,
    @Nullable Path dataFolder,
    @Nullable ServerAccess upstream,
    @Nullable String token,
    Labels externalLabels,
    @Nullable String replicaLabel,
    double auditShare,
    boolean learns,
    Limits limits) {
  /**
   * What a server takes on at most.
   *
   * @param bodyBytes of a request, as it is sent
   * @param decompressedBytes of a write, and of an answer of the upstream
   * @param series how many may be active
   * @param points in one answer
   * @param stateBytes of states and raw samples
   */
  public record Limits(
      int bodyBytes,
      int decompressedBytes,
      long series,
      long points,
      long queryMillis,
      long stateBytes) {}
}
