package io.asap.family.distinct;

import io.asap.family.Footprint;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Union;

/**
 * Distinct counts from DataSketches' Theta sketch, which keeps the k smallest hashes. It is larger
 * than an HLL of the same error, and exact for longer.
 */
public final class Theta extends DistinctSketch<Union> {
  public Theta() {
    super("theta", 15);
  }

  @Override
  double standardError(int k) {
    return 1 / Math.sqrt(k - 1);
  }

  @Override
  int exactLimit(int k) {
    return k;
  }

  @Override
  long sketchBytes(int k) {
    return 5L * Footprint.OBJECT + Footprint.array(2L * k, Long.BYTES);
  }

  @Override
  Union newSketch(int lgK) {
    return SetOperation.builder().setLogNominalEntries(lgK).buildUnion();
  }

  @Override
  void update(Union sketch, long fingerprint) {
    sketch.update(fingerprint);
  }

  @Override
  void union(Union sketch, Union source) {
    sketch.union(source.getResult(/* dstOrdered= */ false, null));
  }

  @Override
  double estimate(Union sketch) {
    return sketch.getResult(/* dstOrdered= */ false, null).getEstimate();
  }

  @Override
  byte[] toBytes(Union sketch) {
    return sketch.getResult().toByteArray();
  }

  @Override
  void unionBytes(Union sketch, byte[] source) {
    sketch.union(Memory.wrap(source));
  }
}
