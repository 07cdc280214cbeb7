package io.asap.format;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.asap.plan.PlanNode;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A part of a plan file that is being read. A value that is missing or odd is an error.
 *
 * @param scope what its algebra refers to, if it has any
 */
record JsonPart(JsonNode node, @Nullable Scope scope) {
  /**
   * The cluster that a file is read into, and the types, tables and nodes that it names by
   * position.
   */
  record Scope(
      RelOptCluster cluster,
      List<RelDataType> types,
      List<RelOptTable> tables,
      List<PlanNode> nodes) {}

  @Override
  public Scope scope() {
    return requireNonNull(scope);
  }

  RelOptCluster cluster() {
    return scope().cluster();
  }

  RexBuilder builder() {
    return cluster().getRexBuilder();
  }

  /** Reads it by a {@link Coder}, or else as Jackson binds it. */
  <T> T as(Class<T> type) {
    List<Coder<?>> kinds =
        ExpressionFormat.CODERS.stream()
            .filter(coder -> type.isAssignableFrom(coder.type()))
            .toList();
    if (!kinds.isEmpty()) {
      return type.cast(Coder.read(kinds, this));
    }
    try {
      return requireNonNull(Json.MAPPER.treeToValue(node, type), "a value is null");
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(node + " is no valid " + type.getSimpleName(), e);
    }
  }

  List<JsonPart> elements() {
    checkArgument(node.isArray(), "%s is no list", node);
    return Streams.stream(node).map(element -> new JsonPart(element, scope)).toList();
  }

  <T> ImmutableList<T> map(Function<JsonPart, T> reader) {
    return elements().stream().map(reader).collect(toImmutableList());
  }

  <T> ImmutableList<T> asList(Class<T> type) {
    return map(element -> element.as(type));
  }

  boolean has(String key) {
    return node.hasNonNull(key);
  }

  JsonPart get(String key) {
    checkArgument(has(key), "'%s' is missing", key);
    return new JsonPart(node.get(key), scope);
  }

  <T> T get(String key, Class<T> type) {
    return get(key).as(type);
  }

  <T> @Nullable T find(String key, Class<T> type) {
    return has(key) ? get(key, type) : null;
  }

  <T> ImmutableList<T> list(String key, Class<T> type) {
    return get(key).asList(type);
  }

  String text(String key) {
    return get(key, String.class);
  }

  int integer(String key) {
    return get(key, Integer.class);
  }

  boolean flag(String key) {
    return get(key, Boolean.class);
  }

  ImmutableBitSet bits(String key) {
    return ImmutableBitSet.of(list(key, Integer.class));
  }

  RexNode rex(String key) {
    return get(key, RexNode.class);
  }

  RelCollation order() {
    return get("order", RelCollation.class);
  }

  RelDataType type() {
    return type("type");
  }

  RelDataType type(String key) {
    return scope().types().get(integer(key));
  }

  List<RelNode> inputs() {
    return get("inputs").map(input -> scope().nodes().get(input.as(Integer.class)).rel());
  }

  RelNode input(int position) {
    return inputs().get(position);
  }
}
