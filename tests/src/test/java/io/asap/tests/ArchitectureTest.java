package io.asap.tests;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.google.common.collect.Iterables;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the directions in which the modules may depend on each other. */
class ArchitectureTest {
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
                CORE, "asap-workload", "asap-engine", "asap-jdbc", "asap-server", "asap-cli"))) {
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
        .whereLayer("asap-engine")
        .mayOnlyBeAccessedByLayers("asap-jdbc", "asap-server", "asap-cli")
        .whereLayer("asap-jdbc")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("asap-server")
        .mayOnlyBeAccessedByLayers("asap-cli")
        .whereLayer("asap-cli")
        .mayNotBeAccessedByAnyLayer()
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.asap"));
  }

  @Test
  void thePackagesOfTheRuntimeAndOfTheServerDependOneWay() {
    for (String module : List.of("io.asap.runtime", "io.asap.server")) {
      slices()
          .matching(module + ".(*)..")
          .should()
          .beFreeOfCycles()
          .check(
              new ClassFileImporter()
                  .withImportOption(new ImportOption.DoNotIncludeTests())
                  .importPackages(module));
    }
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
