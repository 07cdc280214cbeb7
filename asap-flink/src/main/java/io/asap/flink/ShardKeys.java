package io.asap.flink;

import java.io.Serializable;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * For each shard, a key that Flink puts in the key group of the same number. Shards are so spread
 * evenly at any parallelism, and each moves with its key group.
 */
final class ShardKeys implements Serializable {
  private static final long serialVersionUID = 1;

  private final int[] keys;

  ShardKeys(int shards) {
    keys = new int[shards];
    for (int key = 1, missing = shards; missing > 0; key++) {
      int group = KeyGroupRangeAssignment.assignToKeyGroup(key, shards);
      if (keys[group] == 0) {
        keys[group] = key;
        missing--;
      }
    }
  }

  int of(int shard) {
    return keys[shard];
  }
}
