package io.asap.milp;

import io.asap.milp.Resource.Claim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * All ways to compute one query, as if it were alone and its plan a tree. Each branch of that tree
 * is a lane: one path, which uses a resource once at most.
 *
 * <pre>
 *                  ┌ sum, kept ─┐ ┌ merge ─ 1m chain ┐
 * query ─ divide ┬─┴ sum ───────┴─┴ raw rows ────────┴ scan    lane 0
 *                └─ ... the same options again ...             lane 1
 * </pre>
 *
 * <p>A lane keeps its identity below an option that others may share. So a fraction of a query
 * cannot spread over that option's variants and pay for only a fraction of what they all read.
 */
final class Unfolding {
  /** As the price of a claim, says that all from there down is free. */
  static final double PAID = Double.NEGATIVE_INFINITY;

  final Step root;

  /** Each comes after its next steps. */
  Step[] steps;

  Claim[] claims;

  Unfolding(Step root, List<Step> steps) {
    this.root = root;
    this.steps = steps.contains(root) ? steps.toArray(Step[]::new) : new Step[] {root};
    this.claims = new Claim[0];
    retain(step -> true);
  }

  /** Returns the price of the cheapest tree, if each claim costs its share. */
  double cheapest() {
    return cheapest(claim -> claim.share);
  }

  /** Returns the price of the cheapest tree. A price may be {@link #PAID}. */
  double cheapest(ToDoubleFunction<Claim> prices) {
    for (Step step : steps) {
      double below;
      if (step.claim == null) {
        below = Double.POSITIVE_INFINITY;
        for (Step next : step.next) {
          below = next.below < below ? next.below : below;
        }
      } else {
        below = prices.applyAsDouble(step.claim);
        if (below == PAID) {
          below = 0;
        } else {
          for (Step next : step.next) {
            below += next.below;
          }
        }
      }
      step.below = below;
    }
    return root.below;
  }

  /** Lowers the shares as far as it can while no tree gets cheaper, and returns the least price. */
  double release() {
    double price = cheapest();
    if (price < Double.POSITIVE_INFINITY) {
      // The steps nearest to the query pay first, since fewest others can use them. Then they are
      // spared what the steps below must pay anyway, for the sake of other trees.
      release(price, true);
      cheapest();
      release(price, false);
    }
    return price;
  }

  private void release(double price, boolean topFirst) {
    for (Claim claim : claims) {
      claim.scratch = 0;
    }
    for (Step step : steps) {
      step.above = 0;
    }
    root.above = price;
    for (int at = steps.length - 1; at >= 0; at--) {
      Step step = steps[at];
      double due = step.above;
      if (due <= 0) {
        continue;
      }
      double share = step.share();
      double rest = step.below - share;
      double paid = Math.min(share, topFirst ? due : Math.max(0, due - rest));
      if (step.claim != null && paid > step.claim.scratch) {
        step.claim.scratch = paid;
      }
      double part = rest > 0 ? (due - paid) / rest : 0;
      for (Step next : step.next) {
        double its = step.isChoice() ? due : part * next.below;
        next.above = its > next.above ? its : next.above;
      }
    }
    for (Claim claim : claims) {
      claim.resource.slack += claim.share - claim.scratch;
      claim.share = claim.scratch;
    }
  }

  /** Drops the steps on no tree within a price. Call {@link #cheapest} first. */
  void dropDearerThan(double price) {
    // From here on, "above" is by how much the cheapest tree through a step exceeds the cheapest.
    for (Step step : steps) {
      step.above = Double.POSITIVE_INFINITY;
    }
    root.above = 0;
    for (int at = steps.length - 1; at >= 0; at--) {
      Step step = steps[at];
      for (Step next : step.next) {
        double detour = step.isChoice() ? next.below - step.below : 0;
        next.above = Math.min(next.above, step.above + detour);
      }
    }
    double room = Math.max(0, price - root.below);
    retain(step -> step.above <= room);
  }

  /** Takes the steps that fail a test out of their choices, and drops what is then out of reach. */
  private void retain(Predicate<Step> test) {
    for (Step step : steps) {
      if (step.isChoice()) {
        step.retain(test);
      }
    }
    for (Step step : steps) {
      step.above = 0;
    }
    root.above = 1;
    for (int at = steps.length - 1; at >= 0; at--) {
      if (steps[at].above > 0) {
        for (Step next : steps[at].next) {
          next.above = 1;
        }
      }
    }
    steps = Arrays.stream(steps).filter(step -> step.above > 0).toArray(Step[]::new);
    // From here on, a claim's scratch says whether it is left.
    for (Claim claim : claims) {
      claim.scratch = 0;
    }
    List<Claim> left = new ArrayList<>();
    for (Step step : steps) {
      if (step.claim != null && step.claim.scratch++ == 0) {
        left.add(step.claim);
      }
    }
    for (Claim claim : claims) {
      if (claim.scratch == 0) {
        claim.resource.slack += claim.share;
      }
    }
    claims = left.toArray(Claim[]::new);
  }
}
