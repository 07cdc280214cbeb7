package io.asap.workload;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.asap.family.Family;
import io.asap.family.SketchFamily;
import io.asap.family.catalog.Families;
import io.asap.time.Layout;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apiguardian.api.API;

/**
 * What the system that runs a plan can do, and what it wants to save.
 *
 * @param memoryBytes the budget for retained memory; infinite for none
 * @param diskBytes the budget for a data folder; infinite for none
 * @param capabilities what a plan may use
 * @param rawRetentionMillis how long raw rows are kept whatever the plan needs
 * @param maxRawRetentionMillis how long raw rows can be kept at most
 * @param latenessMillis how far behind the newest row of its series a row may arrive
 * @param sketches the sketch families that a plan may use
 * @param allDivisors whether every divisor of a useful window width is offered too
 */
@API(status = API.Status.STABLE)
public record Deployment(
    Objective objective,
    @API(status = API.Status.INTERNAL) double memoryBytes,
    @API(status = API.Status.INTERNAL) double diskBytes,
    @API(status = API.Status.INTERNAL) Set<Capability> capabilities,
    @API(status = API.Status.INTERNAL) long rawRetentionMillis,
    @API(status = API.Status.INTERNAL) long maxRawRetentionMillis,
    @API(status = API.Status.INTERNAL) long latenessMillis,
    @API(status = API.Status.INTERNAL) List<SketchFamily> sketches,
    @API(status = API.Status.INTERNAL) Set<Layout> layouts,
    @API(status = API.Status.INTERNAL) boolean allDivisors) {

  public static final Deployment DEFAULT =
      new Deployment(
          Objective.COST,
          Double.POSITIVE_INFINITY,
          Double.POSITIVE_INFINITY,
          EnumSet.allOf(Capability.class),
          0,
          Long.MAX_VALUE,
          600_000,
          Families.sketches(),
          EnumSet.allOf(Layout.class),
          false);

  /** What selection minimises. */
  public enum Objective {
    /** CPU and memory, at their price. */
    COST,
    /** The work that a caller waits for; ingestion and memory count a hundredth. */
    LATENCY
  }

  /** Something that a deployment may be unable to do. */
  @API(status = API.Status.INTERNAL)
  public enum Capability {
    /** Work may be done as rows arrive. */
    INGESTION,
    /** Raw rows may be kept in window chains. */
    RAW_WINDOWS,
    /** Finished results may be kept between evaluations. */
    KEPT_RESULTS
  }

  @API(status = API.Status.INTERNAL)
  public Deployment {
    checkArgument(memoryBytes >= 0, "a memory budget cannot be negative");
    checkArgument(diskBytes >= 0, "a disk budget cannot be negative");
    checkArgument(latenessMillis >= 0, "lateness cannot be negative");
    checkArgument(
        0 <= rawRetentionMillis && rawRetentionMillis <= maxRawRetentionMillis,
        "raw retention must lie between 0 and its maximum");
    capabilities = Sets.immutableEnumSet(capabilities);
    sketches = ImmutableList.copyOf(sketches);
    layouts = Sets.immutableEnumSet(layouts);
  }

  @API(status = API.Status.INTERNAL)
  public boolean can(Capability capability) {
    return capabilities.contains(capability);
  }

  @API(status = API.Status.INTERNAL)
  public Deployment with(Capability capability, boolean allowed) {
    Set<Capability> one = Set.of(capability);
    return changed(
        copy ->
            copy.capabilities =
                allowed ? Sets.union(capabilities, one) : Sets.difference(capabilities, one));
  }

  public Deployment withObjective(Objective objective) {
    return changed(copy -> copy.objective = objective);
  }

  public Deployment withMemoryBytes(double memoryBytes) {
    return changed(copy -> copy.memoryBytes = memoryBytes);
  }

  @API(status = API.Status.INTERNAL)
  public Deployment withDiskBytes(double diskBytes) {
    return changed(copy -> copy.diskBytes = diskBytes);
  }

  public Deployment withRawRetention(long rawRetentionMillis, long maxRawRetentionMillis) {
    return changed(
        copy -> {
          copy.rawRetentionMillis = rawRetentionMillis;
          copy.maxRawRetentionMillis = maxRawRetentionMillis;
        });
  }

  public Deployment withLatenessMillis(long latenessMillis) {
    return changed(copy -> copy.latenessMillis = latenessMillis);
  }

  /**
   * Returns a deployment whose plans may use only these sketch families.
   *
   * @throws InputException if there is no family of one of the names
   */
  public Deployment withFamilies(Set<String> families) {
    List<String> known = knownSketches().stream().map(Family::name).toList();
    for (String family : families) {
      if (!known.contains(family)) {
        throw new InputException(
            "there is no sketch family '%s'; choose among %s"
                .formatted(family, String.join(", ", known)));
      }
    }
    return withSketches(
        knownSketches().stream().filter(family -> families.contains(family.name())).toList());
  }

  /** Returns the names of the sketch families that a plan may use. */
  @API(status = API.Status.INTERNAL)
  public Set<String> families() {
    return sketches.stream().map(Family::name).collect(toImmutableSet());
  }

  /** Returns the sketch families on the class path, allowed or not, and any that were added. */
  @API(status = API.Status.INTERNAL)
  public List<SketchFamily> knownSketches() {
    return Stream.concat(Families.sketches().stream(), sketches.stream()).distinct().toList();
  }

  /**
   * Returns a deployment whose plans may use a family too. It need not be on the class path.
   *
   * @throws IllegalArgumentException if a family of another class has its name
   */
  @API(status = API.Status.INTERNAL)
  public Deployment plus(SketchFamily family) {
    Family known =
        Stream.concat(Families.all().stream(), sketches.stream())
            .filter(each -> each.name().equals(family.name()))
            .findFirst()
            .orElseGet(() -> Families.checked(family));
    checkArgument(
        known.getClass() == family.getClass(), "two families are named '%s'", family.name());
    return withSketches(
        Stream.concat(sketches.stream(), Stream.of((SketchFamily) known)).distinct().toList());
  }

  @API(status = API.Status.INTERNAL)
  public Deployment withSketches(List<SketchFamily> sketches) {
    return changed(copy -> copy.sketches = sketches);
  }

  @API(status = API.Status.INTERNAL)
  public Deployment withLayouts(Set<Layout> layouts) {
    return changed(copy -> copy.layouts = layouts);
  }

  @API(status = API.Status.INTERNAL)
  public Deployment withAllDivisors(boolean allDivisors) {
    return changed(copy -> copy.allDivisors = allDivisors);
  }

  private Deployment changed(Consumer<Copy> change) {
    Copy copy = new Copy();
    change.accept(copy);
    return copy.build();
  }

  /** The components of this deployment, to be changed. */
  private final class Copy {
    Objective objective = objective();
    double memoryBytes = memoryBytes();
    double diskBytes = diskBytes();
    Set<Capability> capabilities = capabilities();
    long rawRetentionMillis = rawRetentionMillis();
    long maxRawRetentionMillis = maxRawRetentionMillis();
    long latenessMillis = latenessMillis();
    List<SketchFamily> sketches = sketches();
    Set<Layout> layouts = layouts();
    boolean allDivisors = allDivisors();

    Deployment build() {
      return new Deployment(
          objective,
          memoryBytes,
          diskBytes,
          capabilities,
          rawRetentionMillis,
          maxRawRetentionMillis,
          latenessMillis,
          sketches,
          layouts,
          allDivisors);
    }
  }
}
