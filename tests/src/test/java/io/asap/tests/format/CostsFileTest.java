package io.asap.tests.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.calibration.CostFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Reads a file with every constant of the first release, and a price of memory of its own. */
class CostsFileTest {
  @Test
  void aStoredFileOfFormatOneOpens() throws Exception {
    Path file = Path.of(CostsFileTest.class.getResource("costs-1.yaml").toURI());
    assertThat(CostFile.read(file).text()).contains("cores_per_gib: 0.37\n");
  }
}
