package io.asap.cost;

/** How the runtime holds a series: its newest samples as they came, and the rest packed. */
final class Packing {
  /** How many samples are packed, and unpacked, together. */
  private static final double CHUNK = 64;

  /** Between so many samples, and a chunk more, are not packed yet. */
  private static final double LEAST_RECENT = 8;

  private Packing() {}

  /** Returns how many unpacked samples all series have room for, if some seconds are held. */
  static double recent(Size stream, double seconds) {
    return Math.min(stream.rows() * seconds, stream.series() * (LEAST_RECENT + CHUNK));
  }

  /** Returns how many samples are unpacked to read some seconds that begin some seconds ago. */
  static double unpacked(Size stream, double seconds, double secondsAgo) {
    double newer = stream.rows() * secondsAgo / stream.series();
    double chance = Math.max(0, Math.min(1, (newer - LEAST_RECENT) / CHUNK));
    return chance * (stream.rows() * seconds + stream.series() * CHUNK);
  }
}
