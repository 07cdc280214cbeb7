package io.asap.flink;

import io.asap.binary.Encoder;
import io.asap.runtime.Event;
import io.asap.runtime.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Serializes an event or an outcome as a length and what the {@link Codec} writes. */
final class EncodedSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1;

  /** What a checkpoint says of the serializer. Flink makes it by reflection. */
  public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
    private static final int VERSION = 1;

    private boolean ofEvents;

    @Override
    public int getCurrentVersion() {
      return VERSION;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      out.writeBoolean(ofEvents);
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
      if (version != VERSION) {
        throw new IOException("the state is of a newer ASAP; restore it with that one");
      }
      ofEvents = in.readBoolean();
    }

    @Override
    @SuppressWarnings("unchecked") // A snapshot is of the serializer that it restores.
    public TypeSerializer<T> restoreSerializer() {
      return new EncodedSerializer<>((Class<T>) (ofEvents ? Event.class : Outcome.class));
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
        TypeSerializerSnapshot<T> old) {
      return old instanceof Snapshot<T> earlier && earlier.ofEvents == ofEvents
          ? TypeSerializerSchemaCompatibility.compatibleAsIs()
          : TypeSerializerSchemaCompatibility.incompatible();
    }
  }

  private final Class<T> kind;

  EncodedSerializer(Class<T> kind) {
    this.kind = kind;
  }

  @Override
  public void serialize(T value, DataOutputView out) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Encoder encoder = new Encoder(bytes)) {
      Codec.write(value, encoder);
    }
    out.writeInt(bytes.size());
    out.write(bytes.toByteArray());
  }

  @Override
  public T deserialize(DataInputView in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return Codec.read(kind, Codec.open(new ByteArrayInputStream(bytes)));
  }

  @Override
  public T deserialize(T reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    int length = in.readInt();
    out.writeInt(length);
    out.write(in, length);
  }

  @Override
  public T copy(T value) {
    return value;
  }

  @Override
  public T copy(T value, T reuse) {
    return value;
  }

  @Override
  public @Nullable T createInstance() {
    return null;
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return this;
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    Snapshot<T> snapshot = new Snapshot<>();
    snapshot.ofEvents = kind.equals(Event.class);
    return snapshot;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncodedSerializer<?> serializer && serializer.kind.equals(kind);
  }

  @Override
  public int hashCode() {
    return kind.getName().hashCode();
  }
}
