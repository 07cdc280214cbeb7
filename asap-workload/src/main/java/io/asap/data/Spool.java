package io.asap.data;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import io.asap.series.Labels;
import it.unimi.dsi.fastutil.objects.ObjectOpenHashSet;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sequence that is written once and then, after {@link #flush}, read any number of times. A
 * reader holds one block of it in memory.
 */
final class Spool<T> implements Iterable<T> {
  private static final int BLOCK_BYTES = 1 << 16;

  /** How elements are written and read. */
  record Codec<T>(BiConsumer<T, Encoder> writer, Function<Decoder, T> reader) {}

  private record Block(Supplier<byte[]> bytes, int count) {}

  private final ScratchFile scratch;
  private final Codec<T> codec;
  private final List<Block> blocks = new ArrayList<>();
  private ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private @Nullable Encoder encoder;
  private int count;

  Spool(ScratchFile scratch, Codec<T> codec) {
    this.scratch = scratch;
    this.codec = codec;
  }

  void add(T element) {
    if (encoder == null) {
      encoder = new Encoder(bytes);
    }
    codec.writer.accept(element, encoder);
    count++;
    if (bytes.size() >= BLOCK_BYTES) {
      flush();
    }
  }

  void flush() {
    if (encoder != null) {
      encoder.close();
      blocks.add(new Block(scratch.write(bytes.toByteArray()), count));
      bytes = new ByteArrayOutputStream();
      encoder = null;
      count = 0;
    }
  }

  @Override
  public Iterator<T> iterator() {
    return Iterators.concat(Iterators.transform(blocks.iterator(), this::read));
  }

  /** Returns the way to read each block that has been flushed, from one on. */
  List<Supplier<List<T>>> blocks(int from) {
    return blocks.subList(from, blocks.size()).stream()
        .<Supplier<List<T>>>map(block -> () -> ImmutableList.copyOf(read(block)))
        .toList();
  }

  private Iterator<T> read(Block block) {
    Decoder in =
        Labels.decoder(
            new ByteArrayInputStream(block.bytes.get()), new ObjectOpenHashSet<>()::addOrGet);
    return Iterators.transform(
        Iterators.limit(Iterators.cycle(in), block.count), codec.reader::apply);
  }
}
