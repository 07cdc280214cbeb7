package io.asap.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasAnnotations;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.junit.jupiter.api.Test;

/** Holds the markers in the code to what {@code docs/compatibility.md} says of them. */
class PublicSurfaceTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.asap");

  @Test
  void everyPackageIsMarkedInternal() {
    assertThat(CLASSES.stream().filter(PublicSurfaceTest::isPublic).map(JavaClass::getPackage))
        .isNotEmpty()
        .allMatch(each -> isMarked(each, API.Status.INTERNAL));
  }

  @Test
  void theManualListsTheStableTypes() throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("asap.root"), "docs/compatibility.md"));
    // The last row is that of Flink, which these tests do not load.
    String table = page.substring(page.indexOf("| Module |"), page.indexOf("| `asap-flink`"));
    List<String> listed =
        Pattern.compile("`([A-Z]\\w+)`").matcher(table).results().map(it -> it.group(1)).toList();

    assertThat(stableTypes().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  @Test
  void aSupportedMethodOrFieldNamesOnlySupportedTypes() {
    List<JavaMember> supported =
        stableTypes()
            .flatMap(
                type ->
                    Stream.<JavaMember>concat(
                        type.getMethods().stream(), type.getFields().stream()))
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(member -> !isMarked(member, API.Status.INTERNAL))
            .toList();

    assertThat(supported)
        .isNotEmpty()
        .filteredOn(
            member ->
                member.getAllInvolvedRawTypes().stream()
                    .anyMatch(type -> CLASSES.contain(type.getName()) && !isStable(type)))
        .isEmpty();
  }

  private static Stream<JavaClass> stableTypes() {
    return CLASSES.stream().filter(PublicSurfaceTest::isStable);
  }

  private static boolean isStable(JavaClass type) {
    return isMarked(type, API.Status.STABLE)
        || (isPublic(type)
            && !isMarked(type, API.Status.INTERNAL)
            && type.getEnclosingClass().filter(PublicSurfaceTest::isStable).isPresent());
  }

  private static boolean isPublic(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC);
  }

  private static boolean isMarked(HasAnnotations<?> element, API.Status status) {
    return element
        .tryGetAnnotationOfType(API.class)
        .filter(api -> api.status() == status)
        .isPresent();
  }
}
