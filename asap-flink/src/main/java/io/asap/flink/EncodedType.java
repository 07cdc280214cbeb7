package io.asap.flink;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** The type of events or of outcomes, which keeps Flink from falling back on Kryo. */
final class EncodedType<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1;

  private final Class<T> kind;

  EncodedType(Class<T> kind) {
    this.kind = kind;
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return new EncodedSerializer<>(kind);
  }

  @Override
  public Class<T> getTypeClass() {
    return kind;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof EncodedType<?>;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncodedType<?> type && type.kind.equals(kind);
  }

  @Override
  public int hashCode() {
    return kind.getName().hashCode();
  }

  @Override
  public String toString() {
    return kind.getSimpleName();
  }
}
