package io.asap.tests;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures;
import io.asap.runtime.Checkpoint;
import io.asap.runtime.PlanRuntime;
import io.asap.runtime.SeriesHandle;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds the directions in which modules and packages depend on each other, and the names of classes
 * apart.
 */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.asap");
  private static final String CORE = "calcite-asap";
  private static final List<String> PARTS =
      List.of(
          "asap-rules",
          "asap-cost",
          "asap-milp",
          "asap-runtime",
          "promql-frontend",
          "sql-frontend");

  @Test
  void partsKnowOnlyTheCoreAndOnlyTheEngineAssemblesThem() {
    Architectures.LayeredArchitecture layers =
        layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String module :
        Iterables.concat(
            PARTS,
            List.of(
                CORE,
                "asap-workload",
                "asap-export",
                "asap-engine",
                "asap-jdbc",
                "asap-server",
                "asap-cli"))) {
      layers = layers.layer(module).definedBy(builtBy(module));
    }
    for (String part : PARTS) {
      layers = layers.whereLayer(part).mayOnlyAccessLayers(CORE);
    }
    layers
        .whereLayer(CORE)
        .mayNotAccessAnyLayer()
        .whereLayer("asap-workload")
        .mayOnlyAccessLayers(CORE, "asap-cost", "promql-frontend", "sql-frontend")
        .whereLayer("asap-export")
        .mayOnlyBeAccessedByLayers("asap-jdbc", "asap-cli")
        .whereLayer("asap-engine")
        .mayOnlyBeAccessedByLayers("asap-jdbc", "asap-server", "asap-cli")
        .whereLayer("asap-jdbc")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("asap-server")
        .mayOnlyBeAccessedByLayers("asap-cli")
        .whereLayer("asap-cli")
        .mayNotBeAccessedByAnyLayer()
        .check(CLASSES);
  }

  /**
   * The runtime's documented types share one package, although its inner packages use the values
   * among them and are used by its entry points.
   */
  @Test
  void packagesDependOneWay() {
    slices()
        .matching("io.asap.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            belongToAnyOf(PlanRuntime.class, Checkpoint.class, SeriesHandle.class),
            resideInAPackage("io.asap.runtime.*.."))
        .check(CLASSES);
  }

  @Test
  void noTwoClassesShareAName() throws IOException {
    ListMultimap<String, Path> byName = ArrayListMultimap.create();
    for (File module : new File(System.getProperty("asap.root")).listFiles()) {
      Path sources = module.toPath().resolve("src");
      try (Stream<Path> files = Files.isDirectory(sources) ? Files.walk(sources) : Stream.empty()) {
        files.forEach(file -> byName.put(file.getFileName().toString(), file));
      }
    }
    assertThat(byName.keySet()).contains("Planner.java");
    assertThat(byName.asMap().values())
        .filteredOn(files -> files.size() > 1)
        .filteredOn(
            files -> files.iterator().next().toString().matches(".*(?<!package-info)\\.java"))
        .isEmpty();
  }

  @Test
  void noPackageIsSplitBetweenModules() throws IOException {
    SetMultimap<Path, String> modules = HashMultimap.create();
    for (File module : new File(System.getProperty("asap.root")).listFiles()) {
      Path sources = module.toPath().resolve("src/main/java");
      try (Stream<Path> files = Files.isDirectory(sources) ? Files.walk(sources) : Stream.empty()) {
        files
            .filter(Files::isRegularFile)
            .forEach(file -> modules.put(sources.relativize(file.getParent()), module.getName()));
      }
    }
    assertThat(modules.asMap())
        .isNotEmpty()
        .allSatisfy((folder, its) -> assertThat(its).as("%s", folder).hasSize(1));
  }

  private static DescribedPredicate<JavaClass> builtBy(String module) {
    return DescribedPredicate.describe(
        module,
        type ->
            type.getSource()
                .map(source -> source.getUri().toString().contains("/" + module + "/target/"))
                .orElse(false));
  }
}
