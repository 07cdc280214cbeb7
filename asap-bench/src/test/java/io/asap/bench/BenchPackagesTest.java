package io.asap.bench;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class BenchPackagesTest {
  /** The command names every suite, and they use the types beside it. */
  @Test
  void packagesDependOneWay() {
    slices()
        .matching("io.asap.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(belongToAnyOf(Bench.class), alwaysTrue())
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.asap.bench", "io.asap.flink"));
  }
}
