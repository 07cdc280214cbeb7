package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** How the value of a materialized node is measured and stored. */
record ResultFormat<T>(
    ToLongFunction<T> size, BiConsumer<T, Encoder> writer, Function<Decoder, T> reader) {
  static ResultFormat<RowBuffer> rows() {
    return new ResultFormat<>(RowBuffer::bytes, RowBuffer::write, RowBuffer::read);
  }

  static ResultFormat<StateTable> states(Counter merges) {
    return new ResultFormat<>(
        StateTable::bytes, StateTable::write, in -> StateTable.read(in, merges));
  }
}
