package io.asap.runtime.shard;

import com.google.common.primitives.Longs;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.function.EvaluationException;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.execution.ReadSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.calcite.avatica.util.ByteString;

/**
 * What one shard adds to the queries of one group at one time.
 *
 * @param counts by the position of each query that is due, the shard's counts for its facts
 */
record Part(Map<Integer, long[]> counts, Map<Place, Share> shares) {
  /** A node at the cut, and a time at which it is read. */
  record Place(int node, long time) {}

  /**
   * A shard's share of a result.
   *
   * @param value what a {@link Exchange} wrote, or the text of the error that took its place
   */
  record Share(ReadSet trace, Object value) {
    Decoder open() {
      if (value instanceof String error) {
        throw new EvaluationException(error);
      }
      return Bytes.open(((ByteString) value).getBytes());
    }
  }

  void write(Encoder out) {
    out.writeEach(
        counts.entrySet(),
        query -> {
          out.writeLong(query.getKey());
          out.writeEach(Longs.asList(query.getValue()), out::writeLong);
        });
    out.writeEach(
        shares.entrySet(),
        share -> {
          out.writeLong(share.getKey().node);
          out.writeLong(share.getKey().time);
          share.getValue().trace.write(out);
          out.writeValue(share.getValue().value);
        });
  }

  static Part read(Decoder in) {
    Part part = new Part(new HashMap<>(), new HashMap<>());
    in.readEach(
        () ->
            part.counts.put(
                in.readInt(), LongStream.generate(in::readLong).limit(in.readLong()).toArray()));
    in.readEach(
        () ->
            part.shares.put(
                new Place(in.readInt(), in.readLong()),
                new Share(ReadSet.read(in), in.readValue(Object.class))));
    return part;
  }
}
