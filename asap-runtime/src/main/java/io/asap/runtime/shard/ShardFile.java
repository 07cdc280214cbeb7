package io.asap.runtime.shard;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Interners;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import io.asap.series.Labels;
import io.asap.workload.InputException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A shard's checkpoint as one stream: a version, the identity of its cut, and named parts. A part
 * is a run of blocks, so that none need be copied whole to learn its length.
 */
final class ShardFile {
  private static final int VERSION = 1;
  private static final String OWN = "shard";

  private ShardFile() {}

  static void write(
      OutputStream stream, String identity, PlanRuntime runtime, Consumer<Encoder> own) {
    DataOutputStream out = new DataOutputStream(stream);
    try {
      out.writeInt(VERSION);
      out.writeUTF(identity);
      Checkpoint.write(runtime, part -> blocks(part, out));
      try (Encoder encoder = new Encoder(blocks(OWN, out))) {
        own.accept(encoder);
      }
      out.writeUTF("");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static OutputStream blocks(String part, DataOutputStream out) {
    return new OutputStream() {
      @Override
      public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        out.writeUTF(part);
        out.writeInt(length);
        out.write(bytes, from, length);
      }
    };
  }

  /** Restores the runtime, and returns the shard's own part. */
  static Decoder restore(InputStream stream, String identity, PlanRuntime runtime) {
    DataInputStream in = new DataInputStream(stream);
    ListMultimap<String, byte[]> blocks = ArrayListMultimap.create();
    try {
      if (in.readInt() != VERSION || !in.readUTF().equals(identity)) {
        throw new InputException(
            "the checkpoint is of another plan, partitioning or version of ASAP; restore it with those that wrote it, or start without it");
      }
      for (String part = in.readUTF(); !part.isEmpty(); part = in.readUTF()) {
        byte[] block = new byte[in.readInt()];
        in.readFully(block);
        blocks.put(part, block);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Checkpoint.restore(
        runtime,
        part -> Optional.of(blocks.get(part)).filter(its -> !its.isEmpty()).map(ShardFile::open));
    return Labels.decoder(open(blocks.get(OWN)), Interners.newStrongInterner());
  }

  private static InputStream open(List<byte[]> blocks) {
    return new SequenceInputStream(
        Collections.enumeration(Lists.transform(blocks, ByteArrayInputStream::new)));
  }
}
