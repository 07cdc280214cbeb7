package io.asap.runtime.disk;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** How the content of a chunk is stored, and how much of the heap it takes once it is read. */
public record ChunkFormat<T>(
    BiConsumer<T, Encoder> writer, Function<Decoder, T> reader, ToLongFunction<T> heapBytes) {}
