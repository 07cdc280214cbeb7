package io.asap.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.asap.normalize.Normalizer;
import io.asap.series.LabelMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexShuttle;
import org.apiguardian.api.API;

/**
 * What a {@link LiveWorkload} needs to know of a request. It is taken from another request if the
 * two differ only in their matchers, and the request itself is then lowered only if a way needs it.
 */
@API(status = API.Status.INTERNAL)
public final class QueryAlgebra {
  /** A query as it was written, and the form of each of its operators. */
  record Written(RelNode rel, Map<RelNode, QueryForm> forms) {
    Written(RelNode rel) {
      this(rel, QueryForm.ofAll(rel));
    }
  }

  /** The query that was lowered, which has other matchers if there is a binding. */
  private final Written model;

  private final Supplier<RelNode> canonicalModel;
  private final Supplier<Boolean> spansWindows;
  private final Map<LabelMatcher, LabelMatcher> binding;
  private final Supplier<Written> written;

  QueryAlgebra(RelNode rel, KeptWindows windows) {
    this.model = new Written(rel);
    this.canonicalModel = Suppliers.memoize(() -> Normalizer.canonical(rel));
    this.spansWindows = Suppliers.memoize(() -> windows.mayHelp(rel));
    this.binding = Map.of();
    this.written = () -> model;
  }

  private QueryAlgebra(
      QueryAlgebra like, Map<LabelMatcher, LabelMatcher> binding, Supplier<RelNode> rel) {
    checkArgument(like.binding.isEmpty(), "only a query that was lowered can be bound");
    this.model = like.model;
    this.canonicalModel = like.canonicalModel;
    this.spansWindows = like.spansWindows;
    this.binding = binding;
    this.written = Suppliers.memoize(() -> new Written(rel.get()));
  }

  /**
   * Returns the same operators with other matchers.
   *
   * @param binding it must not make two matchers equal
   * @param rel lowers the query that has those
   */
  public QueryAlgebra bind(Map<LabelMatcher, LabelMatcher> binding, Supplier<RelNode> rel) {
    return new QueryAlgebra(this, binding, rel);
  }

  Written written() {
    return written.get();
  }

  QueryForm form() {
    return bound(requireNonNull(model.forms.get(model.rel)));
  }

  /** Returns the form of each operator. */
  Stream<QueryForm> forms() {
    return model.forms.values().stream().map(this::bound);
  }

  private QueryForm bound(QueryForm form) {
    if (binding.isEmpty() || form.matchers().isEmpty()) {
      return form;
    }
    LabelMatcher[] matchers = form.matchers().toArray(new LabelMatcher[0]);
    for (int i = 0; i < matchers.length; i++) {
      matchers[i] = binding.getOrDefault(matchers[i], matchers[i]);
    }
    return new QueryForm(form.structure(), form.outline(), List.of(matchers));
  }

  /** See {@link KeptWindows#mayHelp}. */
  boolean spansWindows() {
    return spansWindows.get();
  }

  RelNode canonical() {
    RelNode rel = canonicalModel.get();
    return binding.isEmpty()
        ? rel
        : bound(
            rel,
            LabelMatcher.replacing(binding, rel.getCluster().getRexBuilder()),
            new HashMap<>());
  }

  private static RelNode bound(RelNode rel, RexShuttle replacing, Map<RelNode, RelNode> done) {
    RelNode result = done.get(rel);
    if (result == null) {
      List<RelNode> inputs = new ArrayList<>();
      for (RelNode input : rel.getInputs()) {
        inputs.add(bound(input, replacing, done));
      }
      result = inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
      result = result.accept(replacing);
      done.put(rel, result);
    }
    return result;
  }
}
