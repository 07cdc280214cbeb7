package io.asap.engine;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.hash.HashCode;
import io.asap.normalize.Normalizer;
import io.asap.plan.Plan;
import io.asap.plan.PlannedQuery;
import io.asap.series.LabelMatcher;
import io.asap.time.Schedule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;

/**
 * The queries of a plan, by their forms. Those of a dashboard are templates: the matchers that hold
 * its variables are parameters, which a request may bind to any operator and value.
 */
final class Templates {
  /** A query of the plan, and the matchers that a request puts in the place of its parameters. */
  record Match(PlannedQuery query, Map<LabelMatcher, LabelMatcher> binding) {}

  private record Template(PlannedQuery query, QueryForm form, Set<LabelMatcher> parameters) {
    static Template of(PlannedQuery planned, RelNode rel) {
      return new Template(
          planned,
          QueryForm.of(rel),
          planned.query().varying().stream()
              .flatMap(condition -> LabelMatcher.of(condition).stream())
              .collect(toImmutableSet()));
    }
  }

  private final ListMultimap<HashCode, Template> asWritten;

  /** SQL has many ways to write one query, which only its canonical form sees through. */
  private final Supplier<ListMultimap<HashCode, Template>> canonical;

  Templates(Plan plan) {
    asWritten = index(plan, rel -> rel);
    canonical = Suppliers.memoize(() -> index(plan, Normalizer::canonical));
  }

  private static ListMultimap<HashCode, Template> index(Plan plan, UnaryOperator<RelNode> rewrite) {
    return Multimaps.index(
        Lists.transform(
            plan.queries(), planned -> Template.of(planned, rewrite.apply(planned.query().rel()))),
        template -> template.form.outline());
  }

  /** Returns the queries whose nodes can answer a request as it was written. */
  List<Match> matching(QueryForm request) {
    return matching(asWritten, request);
  }

  /** Returns the same for the canonical form of a request. */
  List<Match> matchingCanonical(QueryForm request) {
    return matching(canonical.get(), request);
  }

  private static List<Match> matching(ListMultimap<HashCode, Template> index, QueryForm request) {
    List<Match> matches = new ArrayList<>();
    for (Template template : index.get(request.outline())) {
      if (template.form.structure().equals(request.structure())) {
        template
            .form
            .bindingTo(request, template.parameters, true)
            .ifPresent(binding -> matches.add(new Match(template.query, binding)));
      }
    }
    // The fewer parameters are bound, the more of the plan's own nodes serve.
    matches.sort(Comparator.comparingInt(match -> match.binding.size()));
    return matches;
  }

  /** Returns a panel of which a request is a view, perhaps with other ranges. */
  Optional<PlannedQuery> panelOf(QueryForm request) {
    for (Template template : asWritten.get(request.outline())) {
      Schedule schedule = template.query.query().schedule();
      if (schedule.anyTime()
          && (schedule.historyMillis() > 0 || !template.parameters.isEmpty())
          && template.form.bindingTo(request, template.parameters, false).isPresent()) {
        return Optional.of(template.query);
      }
    }
    return Optional.empty();
  }
}
